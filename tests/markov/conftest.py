import pytest

import pondera


@pytest.fixture
def survival():
    """Four in five survive each year, and a year alive is worth 1."""
    sides = [pondera.Criterion("cost", "cost"), pondera.Criterion("years")]
    model = pondera.Model(kind="mid", criteria=sides)
    model.set_timing(horizon=2)
    model.set_parameter("dies", 0.2)
    model.add_chance("State [0]", {"alive": 1, "dead": 0})
    moves = {"alive": ["rest", "dies"], "dead": "dead"}
    model.add_chance("State [1]", ["alive", "dead"], parents="State [0]", table=moves)
    model.add_utility("Life [0]", parents="State [0]", table=[1, 0], criterion="years")
    return model
