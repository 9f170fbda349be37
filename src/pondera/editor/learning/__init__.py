"""Learning from cases: the wizard, learning step by step, and what the panels share with them."""
