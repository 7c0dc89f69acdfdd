"""How many reviews a replay takes between two rounds of answers."""

LARGEST_REPLAY_BATCH = 500


def batch_size(reviews_seen: int) -> int:
    """Small while each label still changes the model; large later, when speed matters more."""
    return min(max(5, reviews_seen // 16), LARGEST_REPLAY_BATCH)
