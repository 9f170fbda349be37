"""Functions and hazards, written as the regressions that mean the same."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from pondera.base.errors import PonderaError
from pondera.formats.markup import Element, add
from pondera.formats.pgmx import coefficients, functions, linear
from pondera.formats.pgmx.context import Writing
from pondera.formats.pgmx.linear import Summand
from pondera.formats.pgmx.regressions import (
    CONSTANT,
    CONSTANT_HAZARD,
    EXPONENTIAL,
    GAMMA,
    LINEAR,
    WEIBULL,
)
from pondera.formats.pgmx.tables import write_scope, write_table, write_tabulated
from pondera.formats.pgmx.uncertainty import uncertain_among
from pondera.model import Kind, Role
from pondera.model.expressions import Apply, Expression, Name, Number, Use, as_term, joined
from pondera.model.formula import values_of
from pondera.model.relations import Family, Function, Hazard, table_of

_SHAPE = Name(GAMMA)  # stands as the covariate of the shape's logarithm
_RESHAPED = "the form of the expression, saved as an equal regression, of"


class _Regression(NamedTuple):
    summands: list[Summand]  # in the file's order
    is_log: bool  # whether their sum is the logarithm of the value
    is_verbatim: bool  # whether it reads back as it was written


def write_function(element: Element, function: Function, family: Family, writing: Writing) -> None:
    if _is_one_draw(function.expression, writing):  # which a cell can hold, whatever its family
        writing.drop("the form of the relation, saved as a table, of", family.node.name)
        alone = family.only([])
        write_table(element, table_of(alone, str(function.expression)), alone, writing)
    elif _suits_regression(function, family, writing):
        regression = _regression(function.expression, None, family, writing)
        element.set("type", EXPONENTIAL if regression.is_log else LINEAR)
        write_scope(element, family, writing)
        _write_terms(element, regression, family, writing)
    else:
        functions.write_function(element, function, family, writing)


def _is_one_draw(expression: Expression, writing: Writing) -> bool:
    is_scalar = isinstance(expression, Use) and expression.component is None
    return is_scalar and bool(uncertain_among(expression.parameters, writing.model))


def _suits_regression(function: Function, family: Family, writing: Writing) -> bool:
    """Only a regression can be uncertain. In a Markov model it is also the usual form."""
    if uncertain_among(function.parameters, writing.model):
        return True
    if writing.model.kind is not Kind.MID or any(p.role is Role.UTILITY for p in family.parents):
        return False
    return not functions.needs_table(function, family)


def write_hazard(element: Element, hazard: Hazard, family: Family, writing: Writing) -> None:
    try:
        _require_second(hazard, family)
        regression = _regression(hazard.rate.expression, hazard.shape, family, writing)
    except PonderaError:
        if writing.model.kind is Kind.MID:
            raise
        write_tabulated(element, hazard, family, writing)
        return
    element.set("type", CONSTANT_HAZARD if hazard.shape is None else WEIBULL)
    write_scope(element, family, writing)
    if hazard.clock is not None:
        writing.refer(element, [hazard.clock], "TimeVariable")
    if not regression.is_log:
        add(element, "Log", "false")
    _write_terms(element, regression, family, writing)


def _require_second(hazard: Hazard, family: Family) -> None:
    if hazard.event != family.node.states[1]:
        raise PonderaError(
            f"in ProbModelXML a hazard's event is the second state, and {hazard.event!r} is the "
            "first. Swap its states, or save it as .toml."
        )


def _regression(
    value: Expression, shape: Function | None, family: Family, writing: Writing
) -> _Regression:
    logarithm = _logarithm(value)
    predictor = logarithm or value
    summands = list(linear.summands(functions.expressible(predictor, family, writing)))
    log_shape = None if shape is None else _log_shape(shape.expression, family, writing)
    if log_shape is not None:
        summands.insert(0, Summand(log_shape, _SHAPE))
    summands = _with_constant([*_drawn(summands, writing), *filter(_is_certain, summands)])
    is_verbatim = predictor == linear.total([s for s in summands if s.covariate != _SHAPE])
    if shape is not None and log_shape is not None:
        is_verbatim &= _logarithm(shape.expression) == as_term(log_shape)
    return _Regression(summands, logarithm is not None, is_verbatim)


def _logarithm(value: Expression) -> Expression | None:
    return value.operands[0] if isinstance(value, Apply) and value.operation == "exp" else None


def _log_shape(shape: Expression, family: Family, writing: Writing) -> float | Use:
    plain = functions.expressible(shape, family, writing)
    if isinstance(logarithm := _logarithm(plain), Use):
        return logarithm
    if not plain.parents and not plain.parameters:
        if logarithm is not None:
            return float(values_of(logarithm, {})[0])
        if (value := values_of(plain, {})[0]) > 0:
            return log(value)
    raise PonderaError(
        "in ProbModelXML a hazard's shape is a positive number or exp() of one coefficient, "
        f"not {shape}. Save it as .toml."
    )


def _is_certain(summand: Summand) -> bool:
    return not isinstance(summand.coefficient, Use)


def _drawn(summands: Sequence[Summand], writing: Writing) -> list[Summand]:
    """Return one summand for each component of each parameter, whether it is used or not."""
    covariates: dict[Use, list[Expression | None]] = {}
    for coefficient, covariate in summands:
        if isinstance(coefficient, Use):
            covariates.setdefault(coefficient, []).append(covariate)
    names = dict.fromkeys(use.parameter for use in covariates)
    uses = [use for name in names for use in writing.model.parameters[name].uses]
    return [_merged(use, covariates.get(use, [Number(0.0)])) for use in uses]


def _merged(coefficient: Use, covariates: Sequence[Expression | None]) -> Summand:
    if len(covariates) == 1:
        return Summand(coefficient, covariates[0])
    if _SHAPE in covariates:
        raise PonderaError(
            f"its rate and its shape both use {coefficient}, and ProbModelXML cannot share a draw. "
            "Save it as .toml."
        )
    return Summand(coefficient, joined("+", [x or Number(1.0) for x in covariates]))


def _with_constant(summands: Sequence[Summand]) -> list[Summand]:
    """Return the summands with just one constant, as other programs expect."""
    first = next((at for at, s in enumerate(summands) if s.covariate is None), None)
    if first is None:
        return [*summands, Summand(0.0)]
    return [
        s if at == first else Summand(s.coefficient, s.covariate or Number(1.0))
        for at, s in enumerate(summands)
    ]


def _write_terms(
    element: Element, regression: _Regression, family: Family, writing: Writing
) -> None:
    if not regression.is_verbatim:
        writing.drop(_RESHAPED, family.node.name)
    given = [summand.coefficient for summand in regression.summands]
    coefficients.write_coefficients(element, given, family.node, writing)
    group = add(element, "Covariates")
    for _, covariate in regression.summands:
        add(group, "Covariate", _spelt(covariate, writing))


def _spelt(covariate: Expression | None, writing: Writing) -> str:
    if covariate is None:
        return CONSTANT
    return GAMMA if covariate == _SHAPE else functions.in_java(covariate, writing.names)
