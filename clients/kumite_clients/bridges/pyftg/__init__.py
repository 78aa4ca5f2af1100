"""Adapters for pyftg, the Python client library of FightingICE 7."""
