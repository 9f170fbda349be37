"""Factors over integer variables, the planner and the kernels. Knows no model."""
