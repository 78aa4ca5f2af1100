"""Client processes: starting and stopping them, reserving cores, and enforcing resource limits."""
