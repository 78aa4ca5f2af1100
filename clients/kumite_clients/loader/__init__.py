"""Turns an `AISpec` into instances of its AI, or into an `Entry`."""
