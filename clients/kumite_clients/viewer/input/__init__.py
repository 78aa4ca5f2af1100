"""Keyboard input for a human player, and the client that sends it to the server."""
