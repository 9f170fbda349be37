"""What the options of `psa` ask of its draws. They are checked before any draw is made."""

from collections.abc import Sequence
from typing import Any

from pondera.base.errors import PonderaError
from pondera.cli import console, numbers
from pondera.cli.outputs import Outputs
from pondera.cli.settings import Asked
from pondera.decisions.objective import checked_price
from pondera.economics.population import population_of
from pondera.economics.sampled import Sampled
from pondera.economics.sensitivity.inputs import use_of
from pondera.economics.simulation import Simulation
from pondera.model import Model
from pondera.model.parameter import tail_of


class Typed(Asked):
    prices: Sequence[str]
    estimates: bool
    level: str | None
    acceptability: bool
    evpi: bool
    evppi: bool
    groups: Sequence[str]
    patients: float | None
    years: float | None
    population_discount: str | None
    draws: bool


class Questions:
    def __init__(self, model: Model, asked: Typed) -> None:
        self._asked, self._prices = asked, _prices(model, asked["prices"])
        self._groups, self._population = _groups(model, asked["groups"]), _population(asked)
        self._level = numbers.number(asked["level"] or "95%", "--level")
        tail_of(self._level)
        self._views = self._chosen()
        has_one_place = asked["output"] or asked.get("plot") or asked["draws"]
        if has_one_place and self._views[1:]:
            raise PonderaError(
                f"-o, --plot and --draws give one result, and this asks for {len(self._views)}: "
                f"{', '.join(self._views)}. Run each with the same --seed."
            )

    def answer(self, simulation: Simulation, outputs: Outputs) -> None:
        results = {view: self._result(view, simulation) for view in self._views}
        view, result = next(iter(results.items()))
        outputs.save_table(result)
        if view == "draws" and self._asked["output"] is None:
            _say_draws(simulation, outputs.as_json)
        elif len(results) == 1:
            console.show(result, as_json=outputs.as_json)
        else:
            _say_several(results, simulation, outputs.as_json)
        if view in ("estimates", "draws") and not self._asked["estimates"]:
            outputs.save_chart(simulation, wtp=self._prices)  # whose charts show the draws
        else:
            outputs.save_chart(result)

    def _chosen(self) -> list[str]:
        """Return the results to give. An option that only one of them uses asks for it."""
        asked = self._asked
        is_partial = asked["evppi"] or bool(asked["groups"])
        is_perfect = asked["evpi"] or (asked["patients"] is not None and not is_partial)
        has_spare_prices = asked["prices"] and not (is_partial or is_perfect or asked.get("chart"))
        wanted = {
            "estimates": asked["estimates"] or asked["level"] is not None,
            "acceptability": asked["acceptability"] or has_spare_prices,
            "evpi": is_perfect,
            "evppi": is_partial,
            "draws": asked["draws"],
        }
        return [view for view, is_wanted in wanted.items() if is_wanted] or ["estimates"]

    def _result(self, view: str, simulation: Simulation) -> Sampled:
        match view:
            case "estimates":
                return simulation.estimates(self._level)
            case "acceptability":
                return simulation.acceptability(self._prices)
            case "evpi":
                return simulation.evpi(self._prices, **self._population)
            case "evppi":
                return simulation.evppi(self._groups, self._prices, **self._population)
        return simulation


def _prices(model: Model, texts: Sequence[str]) -> float | list[float] | None:
    if texts and not model.criteria:
        raise PonderaError("this model has no criteria, so nothing to price. Leave out --wtp.")
    prices = {checked_price(price) for text in texts for price in numbers.series(text, "--wtp")}
    return prices.pop() if len(prices) == 1 else sorted(prices) or None


def _population(asked: Typed) -> dict[str, Any]:
    rate = numbers.number(asked["population_discount"] or "0", "--population-discount")
    population_of(asked["patients"], asked["years"], rate)
    return {"patients": asked["patients"], "years": asked["years"], "discount": rate}


def _groups(model: Model, texts: Sequence[str]) -> dict[str, list[str]] | None:
    titled = [text if "=" in text else f"{text}={text}" for text in texts]
    groups = numbers.by_name(titled, "--group", lambda text, _: [*map(str.strip, text.split(","))])
    for name in (name for members in groups.values() for name in members):
        parameter = name if name in model.parameters else use_of(model, name).parameter
        if model.parameters[parameter].distribution is None:
            raise PonderaError(f"--group: {name!r} has no distribution to learn. Leave it out.")
    return groups or None


def _say_several(results: dict[str, Sampled], simulation: Simulation, as_json: bool) -> None:
    if as_json:
        console.say_json({view: result.to_dict() for view, result in results.items()})
        return
    common = "\n".join(simulation.summary())
    bodies = [str(result).removeprefix(common).lstrip("\n") for result in results.values()]
    console.say("\n\n".join([common, *bodies]))


def _say_draws(simulation: Simulation, as_json: bool) -> None:
    from pondera.economics.export import table_of

    table = table_of(simulation)
    if as_json:
        console.say_json(table.to_dicts())
    else:
        console.say_csv(table)
