"""Deciding which of two AIs is stronger, with as few games as a sequential test allows."""
