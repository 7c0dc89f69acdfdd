"""Made-up reviews whose class is plain from their words."""

import random

WORDS = {
    "good": ["wonderful", "excellent", "delightful", "superb", "charming", "brilliant"],
    "bad": ["terrible", "awful", "boring", "dreadful", "horrible", "worthless"],
}
THINGS = ["film", "book", "meal", "hotel", "concert", "phone", "game", "trip"]


def labelled_reviews(count, seed=0):
    """Distinct texts, each with its label."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        label = rng.choice(list(WORDS))
        first, second = rng.sample(WORDS[label], 2)
        rows.append(
            (f"The {rng.choice(THINGS)} was {first} and {second}, says guest {seed}-{number}.", label)
        )
    return rows
