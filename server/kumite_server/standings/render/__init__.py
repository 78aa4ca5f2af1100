"""Renderers that turn `Standings` into terminal tables, CSV and HTML."""
