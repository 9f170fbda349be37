"""From a few things that an expert can say to a whole relation."""

from pondera.model.elicitation.quantiles import FAMILIES, QuantileFit, fit_quantiles
from pondera.model.elicitation.tables import interpolate

__all__ = ["FAMILIES", "QuantileFit", "fit_quantiles", "interpolate"]
