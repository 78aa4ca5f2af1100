"""Characters: the data model, the parser of their files, and lookup by name."""
