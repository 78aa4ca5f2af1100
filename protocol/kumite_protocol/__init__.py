"""What the server and the clients share: messages, tokens, limits, entries and replays."""
