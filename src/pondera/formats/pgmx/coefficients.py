"""The uncertainty of a regression: its coefficients are one multivariate normal parameter."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.formats.markup import Element, Fault, add, located, numbers, spelled, tag_of
from pondera.formats.pgmx.context import Reading, Writing
from pondera.formats.pgmx.uncertainty import details_of, identifier
from pondera.model import Distribution, Node, Parameter
from pondera.model.expressions import Use

_FAMILY = "multivariate_normal"
_TAGS = {"covariance": "CovarianceMatrix", "cholesky": "CholeskyDecomposition"}


def read_coefficients(
    regression: Element, values: list[float], node: Node, reading: Reading
) -> list[float | Use]:
    """Return each as a component of a new parameter, or as a number if it is certain."""
    spreads = ((form, regression.find(tag)) for form, tag in _TAGS.items())
    for form, element in spreads:
        if element is not None and (matrix := _triangle(element, len(values))).any():
            count = int(np.flatnonzero(matrix.any(axis=1))[-1]) + 1  # later ones do not vary
            with located(element):
                name = _define(element, form, values[:count], matrix[:count, :count], node, reading)
            return [*(Use(name, at) for at in range(count)), *values[count:]]
    return list(values)


def _triangle(element: Element, size: int) -> Floats:
    values, matrix = numbers(element), np.zeros((size, size))
    if len(values) != (needed := size * (size + 1) // 2):
        raise Fault(
            element,
            f"{tag_of(element)} has {len(values)} numbers, and {size} coefficients need {needed}. "
            "Give the lower triangle, row by row.",
        )
    matrix[np.tril_indices(size)] = values
    return matrix


def _define(
    element: Element, form: str, mean: list[float], lower: Floats, node: Node, reading: Reading
) -> str:
    matrix = lower + np.tril(lower, -1).T if form == "covariance" else lower
    parameter = Parameter(
        "unnamed",
        tuple(mean),
        Distribution(_FAMILY, (("mean", mean), (form, matrix))),
        range=tuple(numbers(element, "range").tolist()) if element.get("range") else None,
        unit=element.get("unit", ""),
        source=element.get("source", ""),
    )
    return reading.define(identifier(element.get("name") or f"{node.name} coefficients"), parameter)


def write_coefficients(
    regression: Element, coefficients: Sequence[float | Use], node: Node, writing: Writing
) -> None:
    """Write `coefficients`: all the components of each parameter in turn, and then numbers."""
    names = dict.fromkeys(c.parameter for c in coefficients if isinstance(c, Use))
    parameters = [_claimed(name, node, writing) for name in names]
    certain = [c for c in coefficients if not isinstance(c, Use)]
    means = [mean for parameter in parameters for mean in np.ravel(parameter.value)]
    add(regression, "Coefficients", spelled(*means, *certain))
    if not parameters:
        return
    form, matrix = _spread(parameters, len(certain))
    first, *others = parameters
    if others or form not in _arguments(first):
        for name in names:
            writing.drop("the form of the distribution, saved as an equal one, of", name)
    triangle = spelled(*np.pad(matrix, (0, len(certain)))[np.tril_indices(len(coefficients))])
    add(regression, _TAGS[form], triangle, **({} if others else details_of(first)))


def _claimed(name: str, node: Node, writing: Writing) -> Parameter:
    """Return a parameter, once it is known that a file would draw it as the model does."""
    parameter = writing.model.parameters[name]
    known = parameter.distribution
    assert known is not None
    if known.family not in ("normal", _FAMILY):
        cause = f"a coefficient is normal, so it would lose the distribution of {name!r}"
    elif known.mean != parameter.value:
        cause = f"a regression is drawn about its base values, and the mean of {name!r} differs"
    elif name in writing.homes:
        cause = f"{name!r} is also used by {writing.homes[name]!r}, and a file cannot share a draw"
    else:
        writing.homes[name] = node.name
        return parameter
    raise PonderaError(f"in ProbModelXML {cause}. Save it as .toml.")


def _arguments(parameter: Parameter) -> dict[str, Any]:
    return dict(parameter.distribution.arguments) if parameter.distribution else {}


def _spread(parameters: Sequence[Parameter], certain: int) -> tuple[str, Floats]:
    """Return the matrix of independent parameters, and its form.

    Factorising a covariance divides by zero if a row of zeros is not the last.
    """
    if len(parameters) == 1 and certain <= 1 and "covariance" in _arguments(parameters[0]):
        return "covariance", np.array(_arguments(parameters[0])["covariance"])
    size = sum(np.size(parameter.value) for parameter in parameters)
    factor, at = np.zeros((size, size)), 0
    for block in map(_factor, parameters):
        factor[at : at + len(block), at : at + len(block)] = block
        at += len(block)
    return ("covariance", factor @ factor.T) if np.triu(factor, 1).any() else ("cholesky", factor)


def _factor(parameter: Parameter) -> Floats:
    from pondera.model.distributions.laws import MultivariateNormal, Normal

    law = parameter.distribution and parameter.distribution.law
    assert isinstance(law, Normal | MultivariateNormal)
    return np.array([[law.sd]] if isinstance(law, Normal) else law.factor)
