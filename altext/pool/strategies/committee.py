"""Query by committee: ask where several classifiers disagree."""

import pkgutil
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import entr
from skactiveml.pool import QueryByCommittee
from sklearn.linear_model import LogisticRegression

from altext.arrays import Floats, Ints
from altext.errors import AltextError
from altext.pool.rows import Matrix, Pool, clone_for, probabilities_of, readable_by
from altext.pool.strategies.bridge import Opinion, utilities_by
from altext.pool.strategies.contract import Ranking

BAGGED_MEMBERS = 5
# Bagged members must fit their own samples closely, or they would all say the same.
BAGGED_C = 10.0
MOST_LABELS = 5000


class VoteEntropy(Ranking):
    method = "vote_entropy"

    def __init__(self, members: Sequence[Any] = (), random_state: int | None = None) -> None:
        """`members` are scikit-learn classifiers or their import paths, each fitted on all the labels.

        Without any, the committee is five logistic regressions, each on a bootstrap sample.
        """
        super().__init__(random_state)
        self._members = [_member(each) for each in members]
        if len(self._members) == 1:
            raise ValueError("a committee needs two members or more")

    def utilities(self, pool: Pool, rows: Matrix) -> Floats:
        if not (opinions := self._opinions(pool, rows)):
            return np.zeros(rows.shape[0])
        return self._disagreement(opinions)

    def _disagreement(self, opinions: list[Floats]) -> Floats:
        strategy, members = QueryByCommittee(self.method, random_state=0), list(map(Opinion, opinions))
        return utilities_by(strategy, len(opinions[0]), ensemble=members, fit_ensemble=False)

    def _opinions(self, pool: Pool, rows: Matrix) -> list[Floats]:
        labelled = self.rng.permutation(np.flatnonzero(pool.labelled))[:MOST_LABELS]
        if len(np.unique(pool.labels[labelled])) < 2:
            return []
        opinions = []
        for member in self._members or [LogisticRegression(C=BAGGED_C, max_iter=300)] * BAGGED_MEMBERS:
            sample = np.sort(labelled) if self._members else self._bootstrap(labelled, pool.labels[labelled])
            fitted = clone_for(member, len(sample))
            if fitted.get_params().get("random_state", 0) is None:
                fitted.set_params(random_state=self._seed())
            try:
                with warnings.catch_warnings():
                    # Among few labels and many classes, scikit-learn suspects a regression.
                    warnings.filterwarnings("ignore", "The number of unique classes")
                    fitted.fit(readable_by(fitted, pool.features[sample]), pool.labels[sample])
                opinions.append(probabilities_of(fitted, rows, pool.classes))
            except (TypeError, ValueError) as error:
                raise AltextError(f"The committee's {type(member).__name__} has failed: {error}") from error
        return opinions

    def _bootstrap(self, rows: Ints, labels: Ints) -> Ints:
        """Class by class, so that no member lacks one."""
        by_class = [rows[labels == label] for label in np.unique(labels)]
        return np.concatenate([self.rng.choice(each, len(each)) for each in by_class])


class Divergence(VoteEntropy):
    """The members' mean Kullback-Leibler divergence from their consensus."""

    method = "KL_divergence"


class MeanEntropy(VoteEntropy):
    """The entropy of the members' mean probabilities, which scikit-activeml's committee does not offer."""

    def _disagreement(self, opinions: list[Floats]) -> Floats:
        entropies: Floats = entr(np.mean(opinions, axis=0)).sum(axis=1)
        return entropies


def _member(member: Any) -> Any:
    try:
        made = pkgutil.resolve_name(member)() if isinstance(member, str) else member
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import the member {member!r} ({error})") from None
    if not (hasattr(made, "fit") and hasattr(made, "get_params")):
        raise ValueError(f"the member {member!r} is not a scikit-learn classifier")
    return made
