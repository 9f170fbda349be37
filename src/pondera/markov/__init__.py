"""Markov models: their slices, a cohort's way through them, and the unrolled diagram."""
