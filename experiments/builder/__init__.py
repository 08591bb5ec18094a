"""Edit a study through forms that are generated from the models which read its file."""
