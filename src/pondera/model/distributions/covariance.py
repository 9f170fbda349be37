"""The spread of a multivariate normal, as a matrix that times its transpose is the covariance."""

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError

_ROUNDING = 1e-9  # in a correlation


def checked_cholesky(cholesky: Floats) -> Floats:
    if (above := np.argwhere(np.triu(cholesky, 1))).size:
        row, column = above[0]
        raise PonderaError(
            f"'cholesky' must be lower triangular, and has {cholesky[row, column]:g} at "
            f"[{row}][{column}]. Transpose it, or if it is a covariance give it as 'covariance'."
        )
    return cholesky


def factor_of(covariance: Floats) -> Floats:
    """Return the Cholesky factor, or another root of a matrix that is only semi-definite."""
    variances = covariance.diagonal()
    if variances.min() < 0:
        raise PonderaError(
            f"the variance of component {variances.argmin()} is {variances.min():g}. "
            "Put the square of each standard error on the diagonal of 'covariance'."
        )
    # Judged as correlations, so that no component's unit can hide a fault in another's.
    spread = np.sqrt(variances)
    scales = np.outer(spread, spread)
    _require_correlations(covariance, scales)
    correlation = np.divide(covariance, scales, out=np.eye(len(spread)), where=scales > 0)
    try:
        return spread[:, None] * np.linalg.cholesky(correlation)
    except np.linalg.LinAlgError:
        return spread[:, None] * _symmetric_root(correlation)


def _require_correlations(covariance: Floats, scales: Floats) -> None:
    for row, column in np.argwhere(abs(covariance - covariance.T) > _ROUNDING * scales):
        raise PonderaError(
            f"'covariance' has {covariance[row, column]:g} at [{row}][{column}] and "
            f"{covariance[column, row]:g} at [{column}][{row}]. Make it symmetric."
        )
    for row, column in np.argwhere(abs(covariance) > (1 + _ROUNDING) * scales):
        raise PonderaError(
            f"'covariance' gives components {row} and {column} a correlation beyond 1 in size. "
            "Check that its diagonal holds variances, and that no digits were lost."
        )


def _symmetric_root(correlation: Floats) -> Floats:
    variances, directions = np.linalg.eigh(correlation)
    if variances[0] < -_ROUNDING:
        raise PonderaError(
            "'covariance' is not positive semi-definite: its correlations contradict each other. "
            "Check their signs, or give more digits."
        )
    variances[variances < _ROUNDING**1.5] = 0.0  # the root of a rounding error is not small
    return np.asarray(directions * np.sqrt(variances) @ directions.T)
