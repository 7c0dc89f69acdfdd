"""How much say the close reader gets beside the skim reader.

The transformer is usually far the better reader, but not in a language that it does not know. The first
hint is text that falls apart into fragments; the last word is how each reader fared against paid labels.
Leave-one-out scores cannot tell, since the window holds just the reviews that were found hard.
"""

import numpy as np

from altext.arrays import TINY, Floats, Mask, softmax

SAYS = np.linspace(0, 0.9, 19)
# The say to expect, by the share of tokens that are fragments or unknown. English has up to a fifth.
FRAGMENT_SHARES = (0.25, 0.4)
EXPECTED_SAYS = (0.65, 0.1)
PRIOR_SPREAD = 0.15
SHARPNESS = 1.0
LABEL_FADE = 0.998
TOKEN_MEMORY = 50_000


class Trust:
    def __init__(self) -> None:
        self._log_likelihood = np.zeros(len(SAYS))
        self._fragment_share = self._tokens = 0.0

    def observe_tokens(self, is_fragment: Mask) -> None:
        if len(is_fragment):
            self._tokens = min(self._tokens, TOKEN_MEMORY) + len(is_fragment)
            self._fragment_share += (
                is_fragment.sum() - self._fragment_share * len(is_fragment)
            ) / self._tokens

    def observe_label(self, skim: Floats, close: Floats, label: int) -> None:
        """Each reader's own probabilities, from before the label was known."""
        if label < len(skim):
            logits = np.outer(1 - SAYS, np.log(skim + TINY)) + np.outer(SAYS, np.log(close + TINY))
            likelihood = softmax(SHARPNESS * logits)[:, label] + 0.01
            self._log_likelihood = LABEL_FADE * self._log_likelihood + np.log(likelihood)

    @property
    def close_say(self) -> float:
        expected = np.interp(self._fragment_share, FRAGMENT_SHARES, EXPECTED_SAYS)
        return float(softmax(self._log_likelihood - (SAYS - expected) ** 2 / (2 * PRIOR_SPREAD**2)) @ SAYS)
