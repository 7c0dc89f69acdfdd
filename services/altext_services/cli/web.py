"""The commands that serve the web page."""
