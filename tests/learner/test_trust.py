"""How much say the close reader gets."""

import numpy as np
import pytest
from altext.stream.trust import Trust


@pytest.mark.parametrize(
    ("text", "trusted"),
    [
        ("The waiter was friendly, and the soup was as good as we remembered.", True),
        ("Die Bedienung war freundlich, und die Knödel schmeckten unvergesslich.", False),
        ("อาหารอร่อยมาก พนักงานบริการดี", False),
    ],
)
def test_a_language_that_the_model_does_not_know_starts_with_little_say(model, text, trusted):
    trust = Trust()
    trust.observe_tokens(model.tokeniser.fragments[model.tokeniser.encode([text])[0]])
    assert trust.close_say > 0.6 if trusted else trust.close_say < 0.25


@pytest.mark.parametrize("close_is_right", [True, False])
def test_paid_labels_move_the_say_to_the_reader_that_predicted_them(close_is_right):
    trust = Trust()
    for _ in range(100):
        trust.observe_label(np.array([0.7, 0.3]), np.array([0.3, 0.7]), int(close_is_right))
    assert trust.close_say > 0.8 if close_is_right else trust.close_say < 0.2
