"""The work of each group of commands."""
