"""From a model to the engine's factors."""
