"""Errors, the result base, progress and plain-text tables: what every layer needs."""
