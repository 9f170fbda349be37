import numpy as np
import pytest

import pondera


@pytest.fixture
def shop():
    """A DAN worth 0.5 * (0.6 * 10 - 1): if it is in stock, inspect, and buy if it is good."""
    model = pondera.Model(kind="dan")
    model.add_chance("Stock", {"in": 0.5, "out": 0.5})
    model.describe("Stock", always_observed=True)
    model.add_chance("Quality", {"good": 0.6, "bad": 0.4})
    model.add_decision("Inspect", ["no", "yes"])
    model.add_decision("Buy", ["no", "yes"])
    model.add_chance("Report", ["good", "bad"], parents=["Quality"], table=[[1, 0], [0, 1]])
    model.restrict("Inspect", "Report", {"no": []})
    model.reveal("Inspect", "Report", "yes")
    model.restrict("Stock", "Buy", {"out": ["no"]})
    model.add_utility("Fee", parents=["Inspect"], table=[0, -1])
    model.add_utility("Gain", parents=["Quality", "Buy"], table=[[0, 10], [0, -20]])
    return model


@pytest.fixture
def parity():
    """Make a diagram in which every one of some coins changes the best guess."""

    def parity(count):
        model, coins = pondera.Model(), [f"coin {n}" for n in range(count)]
        for coin in coins:
            model.add_chance(coin, {"heads": 0.5, "tails": 0.5})
        model.add_decision("guess", ["even", "odd"], parents=coins)
        table = np.indices([2] * (count + 1)).sum(axis=0) % 2
        model.add_utility("prize", parents=[*coins, "guess"], table=1 - table)
        return model

    return parity
