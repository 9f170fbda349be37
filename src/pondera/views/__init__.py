"""Pictures of models and results, shared by every front end."""
