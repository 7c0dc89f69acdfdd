"""The server, its guard and its routes."""
