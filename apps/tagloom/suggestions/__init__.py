"""Features, trained models, live suggestions and pre-annotations."""
