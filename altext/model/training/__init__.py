"""What a model is made from, and how that is chosen."""
