"""The labeling page, the dashboard and the HTTP API."""
