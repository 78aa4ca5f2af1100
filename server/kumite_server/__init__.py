"""The server side: matches, client processes, the sandbox, leagues and standings."""
