"""What any service can derive from a project's log."""
