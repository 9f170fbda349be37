"""Rewards for moves in a built model whose file was then edited."""

import pytest

import pondera


def test_an_edited_file_cannot_drop_the_last_moves(tmp_path):
    c = pondera.Cohort(["alive", "dead"], start="alive", horizon=3)
    c.strategies(usual={})
    c.leave("alive", first={"dead": 0.1})
    c.absorbing("dead")
    c.criterion("cost", per_year={"alive": 0})
    c.criterion("effect", per_year={"alive": 1})
    c.on_enter("dead", cost=1000)
    pondera.save(c.build(), path := tmp_path / "long.toml")
    path.write_bytes(path.read_bytes().replace(b'counting = "end"', b'counting = "start"'))
    model = pondera.load(path)
    for analysis in (pondera.cea, lambda model: pondera.evolution(model, "cost")):
        with pytest.raises(pondera.PonderaError, match="moves of the last cycle"):
            analysis(model)
    assert pondera.cea(model, counting="end")["usual"].cost == pytest.approx(1000 * (1 - 0.9**3))
