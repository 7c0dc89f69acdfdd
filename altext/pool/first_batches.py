"""What to ask about while there is no model."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from altext.arrays import Ints
from altext.errors import AltextError
from altext.pool.rows import Matrix, dense_points
from altext.pool.strategies.contract import filled_up

# Clusters are found in a sample of this many rows, or of three for each pick if that is more.
CLUSTERED_ROWS = 3000


def _random(features: Matrix, size: int, rng: np.random.Generator, truth: Ints) -> Ints:
    return rng.choice(features.shape[0], size, replace=False)


def _diverse(features: Matrix, size: int, rng: np.random.Generator, truth: Ints) -> Ints:
    """The row at the heart of each of `size` clusters, largest cluster first."""
    sample = rng.permutation(features.shape[0])[: max(CLUSTERED_ROWS, 3 * size)]
    points = dense_points(features[sample])
    # Careful seeding costs the square of the batch, and matters little among hundreds of clusters.
    seeding = "k-means++" if size <= 200 else "random"
    means = KMeans(size, init=seeding, n_init=1, max_iter=20, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = means.fit_predict(points)
    nearest_first = np.square(points - means.cluster_centers_[clusters]).sum(axis=1).argsort()
    _, hearts, sizes = np.unique(clusters[nearest_first], return_index=True, return_counts=True)
    return filled_up(sample[nearest_first[hearts[np.argsort(-sizes)]]], sample, size, rng)


def _stratified(features: Matrix, size: int, rng: np.random.Generator, truth: Ints) -> Ints:
    """Each class in proportion to its share of the pool."""
    rows, places = _places_in_class(truth, rng)
    return rows[np.argsort((places + 0.5) / np.bincount(truth)[truth[rows]], kind="stable")[:size]]


def _balanced(features: Matrix, size: int, rng: np.random.Generator, truth: Ints) -> Ints:
    """As many of each class, as far as the rare ones last."""
    rows, places = _places_in_class(truth, rng)
    return rows[np.argsort(places, kind="stable")[:size]]


def _places_in_class(truth: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The rows in random order, and how many of its own class come before each."""
    rows, places = rng.permutation(len(truth)), np.zeros(len(truth), int)
    for number, count in enumerate(np.bincount(truth)):
        places[truth[rows] == number] = np.arange(count)
    return rows, places


FIRST_BATCHES: dict[str, Callable[[Matrix, int, np.random.Generator, Ints], Ints]] = {
    "random": _random,
    "diverse": _diverse,
    "stratified": _stratified,
    "balanced": _balanced,
}
FOR_SIMULATIONS = ("stratified", "balanced")


def first_batch(
    name: str, features: Matrix, size: int, rng: np.random.Generator, truth: ArrayLike | None = None
) -> Ints:
    """`size` rows, or all if there are fewer. Stratified and balanced batches need every row's label."""
    if name not in FIRST_BATCHES:
        raise AltextError(f"There is no first batch {name!r}. Choose one of: {', '.join(FIRST_BATCHES)}.")
    if name in FOR_SIMULATIONS and (truth is None or np.shape(truth) != features.shape[:1]):
        raise AltextError(f"A {name} first batch needs every true label, so only a simulation can draw one.")
    if (size := min(size, features.shape[0])) <= 0:
        return np.zeros(0, int)
    numbers = np.unique(np.asarray([] if truth is None else truth), return_inverse=True)[1]
    return FIRST_BATCHES[name](features, size, rng, numbers)
