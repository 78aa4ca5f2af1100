"""Replays: the data model, the recorder, the two file formats and the CSV export."""
