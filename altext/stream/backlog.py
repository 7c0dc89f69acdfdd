"""Ask no faster than people answer."""

# The strategy slows from the first of these shares of a full queue, and stops at the second.
# The rest is for audits, which must cover the night too.
SLOWING, STOPPING = 0.4, 0.8


def queue_pace(pending: int, most: int) -> float:
    """From 1 to 0 as the queue fills. It settles where queries are made as fast as they are answered."""
    return min(1.0, max(0.0, (STOPPING - pending / most) / (STOPPING - SLOWING))) ** 2


def reviews_at_full_pace(budget: float, most: int) -> int:
    """How long a batch may be before its own queries slow the strategy."""
    return max(1, int(SLOWING * most / max(budget, 1e-6)))
