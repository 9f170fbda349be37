"""Queries on Bayesian networks."""
