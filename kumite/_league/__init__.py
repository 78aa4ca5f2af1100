"""The league operations, which combine the server's league with the clients' entry loader."""
