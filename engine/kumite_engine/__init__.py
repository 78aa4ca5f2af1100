"""The rules of the game: characters, state, frames, rounds, the delay and the simulator.

This package uses no clocks or sockets, and imports no other kumite package.
"""
