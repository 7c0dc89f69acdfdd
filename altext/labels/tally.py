"""The votes on each text, and the label that they add up to, as they stream in.

Everything here follows from the order of `labels` alone: never from the time, from queries, or from when
somebody looks. So all readers of a log reach the same labels.
"""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from altext.annotators.majority import FIRST_ACCURACY, leaders
from altext.labels.agreement import Agreement
from altext.messages import Combine

if TYPE_CHECKING:
    from altext.annotators.dawid_skene import Fit

# A fit rests on this many votes, from the latest texts that have several. Older texts keep their label.
FITTED_VOTES = 30_000
# Its time and memory grow with votes times classes, so with many classes it takes fewer.
FITTED_CELLS = 1_000_000
# The next fit is due when this share of the last one's votes is new, so each vote costs a bounded time.
GROWTH = 0.2
# An annotator is known after agreeing with others on this many texts.
AGREEMENTS_TO_BE_KNOWN = 3
# When only two disagree, nothing shows which of them is wrong.
ANNOTATORS_TO_WEIGH = 3


class Annotator(NamedTuple):
    name: str
    answers: int
    """Texts that have a label from them."""
    compared: int
    """Those that somebody else has labelled too."""
    accuracy: float | None
    """Dawid-Skene's estimate, which needs texts to compare."""


class Crowd(NamedTuple):
    annotators: list[Annotator]
    """The busiest first."""
    votes: int
    compared: int
    """Texts with several votes."""
    agreement: float | None
    """The chance that two votes on a text are the same."""
    alpha: float | None
    """Krippendorff's alpha: the agreement beyond chance."""


class Tally:
    def __init__(self) -> None:
        self.method: Combine = "dawid-skene"
        self.words: dict[str, dict[str, str | None]] = {}
        """For each text, each annotator's label (None for a skip), oldest first."""
        self.contested: dict[str, str] = {}
        """The texts whose votes differ, with Dawid-Skene's label."""
        self._shared: OrderedDict[str, dict[str, str]] = OrderedDict()
        self._shared_texts = self._fitted_votes = 0
        self._answers: Counter[str] = Counter()
        self.compared: Counter[str] = Counter()
        self._agreed: Counter[str] = Counter()
        self._agreement = Agreement()
        self._fit: Fit | None = None
        self._may_weigh = False
        self._until_fit = 0.0
        self._crowd: Crowd | None = None

    def note(self, key: str, annotator: str, label: str | None, *, retract: bool) -> Iterable[str]:
        """Take an annotator's latest word. Returns the other texts whose label may have changed."""
        words = self.words.setdefault(key, {})
        is_alone = len(words) == (annotator in words)
        before = {} if is_alone else self.votes(key)
        self._answers[annotator] += (label is not None) - (words.pop(annotator, None) is not None)
        self._crowd = None
        if not retract:
            words[annotator] = label
        if is_alone:
            return ()
        votes = self.votes(key)
        if len(before) < 2 and len(votes) < 2:
            return ()
        self._count(before, -1)
        self._count(votes, 1)
        self._fitted_votes -= len(self._shared.pop(key, ()))
        self.contested.pop(key, None)
        if len(votes) > 1:
            self._shared[key] = votes
            self._fitted_votes += len(votes)
            while self._fitted_votes > min(FITTED_VOTES, FITTED_CELLS / self._agreement.classes):
                self._fitted_votes -= len(self._shared.popitem(last=False)[1])
            if len(set(votes.values())) > 1:
                self.contested[key] = self._weigh(votes)
        self._until_fit -= 1
        return self._refit() if self._until_fit <= 0 else ()

    def votes(self, key: str) -> dict[str, str]:
        return {name: label for name, label in self.words.get(key, {}).items() if label is not None}

    def label(self, key: str) -> str | None:
        if key not in self.contested:
            return next(filter(None, self.words.get(key, {}).values()), None)
        return self.contested[key] if self.method == "dawid-skene" else leaders(self.votes(key))[0]

    def accuracy(self, annotator: str) -> float:
        return self._fit.accuracy.get(annotator, FIRST_ACCURACY) if self._fit else FIRST_ACCURACY

    def crowd(self) -> Crowd:
        if self._crowd is None:
            accuracy = self._fit.accuracy if self._fit else {}
            annotators = [
                Annotator(name, answers, self.compared[name], accuracy.get(name))
                for name, answers in self._answers.most_common()
                if answers
            ]
            agreement = self._agreement
            self._crowd = Crowd(
                annotators, self._answers.total(), self._shared_texts, agreement.share, agreement.alpha
            )
        return self._crowd

    def _count(self, votes: Mapping[str, str], times: int) -> None:
        if len(votes) > 1:
            labels = list(votes.values())
            self._shared_texts += times
            counts = self._agreement.count(labels, times)
            for name, label in votes.items():
                self.compared[name] += times
                self._agreed[name] += times * (counts[label] > 1)

    def _weigh(self, votes: dict[str, str]) -> str:
        # Somebody who only corrects others never agrees with them, and must not be taken for a bad annotator.
        is_known = self._agreed[next(reversed(votes))] >= AGREEMENTS_TO_BE_KNOWN
        weighed = self._fit.label(votes) if self._fit and self._may_weigh and is_known else None
        return weighed or leaders(votes)[0]

    def _refit(self) -> list[str]:
        # Imported here, since SciPy would slow the start of every command in a project with one annotator.
        from altext.annotators.dawid_skene import fit

        texts = list(self._shared.values())
        self._fit = fit(texts) if texts else None
        self._until_fit = GROWTH * self._fitted_votes
        known = sum(count >= AGREEMENTS_TO_BE_KNOWN for count in self._agreed.values())
        self._may_weigh = known >= ANNOTATORS_TO_WEIGH
        changed = []
        for key, votes in self._shared.items():
            if key in self.contested and (label := self._weigh(votes)) != self.contested[key]:
                self.contested[key] = label
                changed.append(key)
        return changed
