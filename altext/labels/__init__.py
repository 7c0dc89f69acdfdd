"""What the queries and labels on a log add up to."""
