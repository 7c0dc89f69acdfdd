"""The study command."""
