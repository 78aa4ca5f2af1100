"""A league's directory, settings, submissions, fixtures, database and scheduler."""
