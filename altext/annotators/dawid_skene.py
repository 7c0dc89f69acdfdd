"""Estimate how each annotator errs, and what each text's class is, from the votes alone.

This is the EM of Dawid and Skene (1979). Most annotators give too few votes to fill a confusion matrix, so
each matrix is drawn towards what the annotator's overall accuracy and the whole crowd's errors suggest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from altext.annotators.majority import FIRST_ACCURACY, FIRST_VOTES
from altext.arrays import TINY, Floats, Ints, softmax

MOST_ROUNDS = 50
SETTLED = 3e-4
# What the suggested matrix is worth, in votes on each class.
SUGGESTED_VOTES = 30.0
# Scores that are closer than this are a tie, so that one machine's rounding cannot pick another label.
TIE = 1e-6


@dataclass(frozen=True)
class AnnotatorFit:
    accuracy: dict[str, float]
    """By annotator."""
    _classes: dict[str, int]
    _voices: dict[tuple[str, str], int]
    """A row of `_evidence` for each annotator and label that were seen together."""
    _evidence: list[list[float]]
    """The log of the chance of that vote, under each class."""
    _prior: list[float]

    def label(self, votes: Mapping[str, str]) -> str | None:
        """The likeliest of the labels given, and the latest in a tie. None if a vote is of a new kind."""
        try:
            rows = [self._evidence[self._voices[vote]] for vote in votes.items()]
        except KeyError:
            return None
        best, best_score = None, -np.inf
        for label in dict.fromkeys(reversed(list(votes.values()))):
            number = self._classes[label]
            score = self._prior[number] + sum([row[number] for row in rows])
            if score > best_score + TIE:
                best, best_score = label, score
        return best


def fit(texts: Sequence[Mapping[str, str]]) -> AnnotatorFit:
    """`texts` holds the votes on each: a label by annotator. None of them may be empty."""
    voices: dict[tuple[str, str], int] = {}
    cast = [voices.setdefault(vote, len(voices)) for votes in texts for vote in votes.items()]
    names: dict[str, int] = {}
    classes: dict[str, int] = {}
    speaker = np.array([names.setdefault(name, len(names)) for name, _ in voices])
    said = np.array([classes.setdefault(label, len(classes)) for _, label in voices])
    starts = np.cumsum([0, *map(len, texts)])
    ballots = sparse.csr_array((np.ones(len(cast)), cast, starts), shape=(len(texts), len(voices)))
    by_voice, by_speaker, by_label = ballots.T.tocsr(), _summing(speaker), _summing(said)
    is_right = said[:, None] == np.arange(len(classes))

    beliefs = ballots @ is_right.astype(float) / np.diff(starts)[:, None]
    for _ in range(MOST_ROUNDS):
        counts = by_voice @ beliefs  # (voices, true classes)
        seen = by_speaker @ counts  # (annotators, true classes)
        right = by_speaker @ counts[is_right]
        accuracy = (right + FIRST_VOTES * FIRST_ACCURACY) / (seen.sum(axis=1) + FIRST_VOTES)
        own = accuracy[speaker, None]
        suggested = np.where(is_right, own, (1 - own) * _error_shares(by_label @ counts)[said])
        evidence = np.log((counts + SUGGESTED_VOTES * suggested) / (seen[speaker] + SUGGESTED_VOTES) + TINY)
        prior = np.log(beliefs.sum(axis=0) + SUGGESTED_VOTES)
        before, beliefs = beliefs, softmax(ballots @ evidence + prior)
        if np.abs(beliefs - before).sum() < SETTLED * len(texts):
            break
    accuracies = dict(zip(names, accuracy.tolist(), strict=True))
    return AnnotatorFit(accuracies, classes, voices, evidence.tolist(), prior.tolist())


def _summing(groups: Ints) -> sparse.csr_array:
    """A matrix that adds up the rows of each group."""
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))


def _error_shares(confusion: Floats) -> Floats:
    """(given, true): which label the crowd gives when it errs on each class."""
    errors = confusion + SUGGESTED_VOTES / len(confusion)
    np.fill_diagonal(errors, 0)
    shares: Floats = errors / (errors.sum(axis=0) + TINY)
    return shares
