"""The uncertainty of a regression: its coefficients are one multivariate normal parameter."""

import numpy as np

from pondera.base.arrays import Floats
from pondera.formats.pgmx.context import Reading
from pondera.formats.pgmx.elements import Element, Fault, located, numbers, tag_of
from pondera.formats.pgmx.uncertainty import _identifier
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
    return reading.define(
        _identifier(element.get("name") or f"{node.name} coefficients"), parameter
    )
