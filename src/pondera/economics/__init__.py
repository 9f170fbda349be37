"""Cost-effectiveness analysis."""
