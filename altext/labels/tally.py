"""The votes on each text, and the label that they add up to, as they stream in.

Everything here follows from the order of `labels` alone: never from the time, from queries, or from when
somebody looks. So all readers of a log reach the same labels.
"""

from collections import Counter, OrderedDict
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from altext.annotators.majority import FIRST_ACCURACY, leaders
from altext.labels.agreement import Agreement
from altext.messages import Combine

if TYPE_CHECKING:
    from altext.annotators.dawid_skene import AnnotatorFit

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


def votes_among(annotations: Mapping[str, str | None]) -> dict[str, str]:
    """Each annotator's label, without the skips."""
    return {name: label for name, label in annotations.items() if label is not None}


class Tally:
    def __init__(self, method: Combine) -> None:
        self._method = method
        self._shared: OrderedDict[str, dict[str, str]] = OrderedDict()
        self._shared_texts = self._fitted_votes = 0
        self._answers: Counter[str] = Counter()
        self.compared: Counter[str] = Counter()
        """How many of each annotator's texts somebody else has labelled too."""
        self._agreed: Counter[str] = Counter()
        self._agreement = Agreement()
        self._fit: AnnotatorFit | None = None
        self._may_weigh = False
        self._until_fit = 0.0
        self._crowd: Crowd | None = None

    def add(self, key: str, annotations: dict[str, str | None]) -> dict[str, str]:
        """The last of a text's annotations is a new vote. Returns the labels that it may have changed."""
        self._answers[next(reversed(annotations))] += 1
        self._crowd = None
        if len(annotations) < 2 or len(votes := votes_among(annotations)) < 2:
            return {}
        self._count(dict(list(votes.items())[:-1]), -1)
        self._count(votes, 1)
        self._fitted_votes += len(votes) - len(self._shared.pop(key, ()))
        self._shared[key] = votes
        while self._fitted_votes > min(FITTED_VOTES, FITTED_CELLS / self._agreement.classes):
            self._fitted_votes -= len(self._shared.popitem(last=False)[1])
        self._until_fit -= 1
        if self._until_fit > 0:
            return {key: self._weigh(votes)}
        self._refit()
        return {text: self._weigh(each) for text, each in self._shared.items() if len(set(each.values())) > 1}

    def accuracy(self, annotator: str) -> float:
        """The estimate, or a first guess if there is none."""
        return self._fit.accuracy.get(annotator, FIRST_ACCURACY) if self._fit else FIRST_ACCURACY

    def crowd(self) -> Crowd:
        if self._crowd is None:
            accuracy = self._fit.accuracy if self._fit else {}
            annotators = [
                Annotator(name, answers, self.compared[name], accuracy.get(name))
                for name, answers in self._answers.most_common()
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

    def _refit(self) -> None:
        # Imported here, since SciPy would slow the start of every command in a project with one annotator.
        from altext.annotators.dawid_skene import fit

        self._fit = fit(list(self._shared.values()))
        self._until_fit = GROWTH * self._fitted_votes
        known = sum(count >= AGREEMENTS_TO_BE_KNOWN for count in self._agreed.values())
        self._may_weigh = known >= ANNOTATORS_TO_WEIGH and self._method == "dawid-skene"
