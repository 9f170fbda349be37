"""From the options that change a model for one run to the library's arguments."""

from collections.abc import Sequence
from typing import Any, NotRequired

from pondera.base.errors import PonderaError
from pondera.cli import numbers
from pondera.cli.arguments import Premises, open_model, posed
from pondera.cli.outputs import Destinations
from pondera.model import Model


class Settings(Premises):
    """As they were typed."""

    horizon: int | None
    counting: str | None
    discounts: Sequence[str]
    exclude: Sequence[str]
    assignments: Sequence[str]
    most_strategies: NotRequired[int | None]
    draw: NotRequired[int | None]
    draw_seed: NotRequired[int | None]


class Asked(Settings, Destinations):
    """What a command that analyses a decision is given, besides its own options."""


def open_problem(source: str, settings: Settings) -> tuple[Model, dict[str, Any]]:
    """Return a model, and the options that every analysis of a decision takes."""
    model = open_model(source)
    parameters = _set_parameters(model, settings["assignments"])
    if (draw := settings.get("draw"), seed := settings.get("draw_seed")) != (None, None):
        from pondera.cli.draws import values_in_draw

        parameters |= values_in_draw(model, draw, seed, held=parameters)
    most = settings.get("most_strategies")
    return model, posed(model, settings) | {
        **({} if most is None else {"most_strategies": most}),
        "horizon": settings["horizon"],
        "counting": _counting(settings["counting"]),
        "discount": _discount(model, settings["discounts"]),
        "exclude": list(settings["exclude"]) or None,
        "parameters": parameters or None,
    }


def _counting(text: str | None) -> str | list[float] | None:
    return text if text is None or text[:1].isalpha() else numbers.series(text, "--counting")


def _discount(model: Model, texts: Sequence[str]) -> float | dict[str, float] | None:
    """Read a rate for all criteria, and rates by name, which win."""
    named = numbers.by_name((text for text in texts if "=" in text), "--discount", numbers.number)
    common = {numbers.number(text, "--discount") for text in texts if "=" not in text}
    if len(common) > 1:
        raise PonderaError("--discount gives several rates. Name each, as in --discount cost=6%.")
    rate = common.pop() if common else None
    if not named:
        return rate
    return named if rate is None else dict.fromkeys(model.criteria, rate) | named


def _set_parameters(model: Model, texts: Sequence[str]) -> dict[str, Any]:
    """Change the model as a scenario would, and return the parameters that were named.

    A complement follows in the model but is not returned, so that `psa` still works it out.
    """
    if not texts:
        return {}
    from pondera.economics.sensitivity.inputs import use_of
    from pondera.economics.sensitivity.overlay import own_options

    given = numbers.by_name(texts, "--set", numbers.series)
    shaped = {name: _shaped(model, name, values) for name, values in given.items()}
    model.set_values(own_options({"parameters": shaped}, model)["parameters"] or {})
    names = [name if name in model.parameters else use_of(model, name).parameter for name in given]
    return {name: model.parameters[name].value for name in names}


def _shaped(model: Model, name: str, values: list[float]) -> float | list[float]:
    base = model.parameters[name].value if name in model.parameters else 0.0
    if len(values) != (size := len(base) if isinstance(base, tuple) else 1):
        raise PonderaError(
            f"--set: {name!r} takes {size} number{'s' * (size > 1)}, and not {len(values)}. "
            "Commas separate the numbers of a vector, and NAME[0] sets its first alone."
        )
    return values if isinstance(base, tuple) else values[0]
