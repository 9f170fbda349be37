"""The models that ship with Pondera."""
