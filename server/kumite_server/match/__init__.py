"""The match server: the frame loop, seats, connections, the spectator feed and invites."""
