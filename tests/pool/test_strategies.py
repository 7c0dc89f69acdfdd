"""Every pool strategy on arrays, and that ours agree with scikit-activeml's own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from skactiveml.classifier import ParzenWindowClassifier, SklearnClassifier
from skactiveml.pool import ProbabilisticAL, QueryByCommittee, UncertaintySampling, cost_reduction
from sklearn.datasets import make_blobs
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from altext.errors import AltextError
from altext.pool import STRATEGIES, Pool, PoolStrategy, make_strategy
from altext.pool.strategies.uncertainty import gain_of_one_label

pytestmark = pytest.mark.filterwarnings("error")
EVERY = [*STRATEGIES, "skactiveml.pool:Falcun"]
CENTRES = [(0, 1), (-3, 0.5), (-1, -1), (2, 1), (1, -0.5)]


def blobs(rows=120, labelled=20):
    points, blob = make_blobs(rows, centers=CENTRES, cluster_std=0.7, random_state=0)
    return points, blob % 2, np.where(np.arange(rows) < labelled, blob % 2, -1)


def pool_of(features, labels, classes=2, classifier=None, **more):
    known = np.flatnonzero(labels >= 0)
    fitted = None
    if len(set(labels[known])) > 1:
        fitted = (classifier or LogisticRegression()).fit(features[known], labels[known])
    return Pool(features, labels, classes, fitted, **more)


def as_nan(labels):
    return np.where(labels < 0, np.nan, labels)


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_rounds_from_no_labels_take_each_row_once_until_the_pool_is_dry(name, kind):
    points, truth, _ = blobs(45)
    if kind == "sparse":
        points = sparse.hstack([points, sparse.random_array((45, 300), density=0.05, rng=0)], format="csr")

    def batches():
        strategy, labels, found = make_strategy(name, 3), np.full(45, -1), []
        for size in (1, 14, 20, 20, 20):
            found.append(rows := strategy.pick(pool_of(points, labels), size).tolist())
            labels[rows] = truth[rows]
        return found

    found = batches()
    assert list(map(len, found)) == [1, 14, 20, 10, 0]
    assert sorted(row for batch in found for row in batch) == list(range(45))
    assert batches() == found


@pytest.mark.parametrize("name", EVERY)
def test_one_class_identical_rows_and_pending_rows_are_no_error(name):
    labels, pending = np.array([0] * 4 + [-1] * 16), np.arange(20) < 8
    for features in (np.ones((20, 8)), blobs(20)[0]):
        rows = make_strategy(name).pick(Pool(features, labels, 1, pending=pending), 9).tolist()
        assert len(set(rows)) == 9
        assert min(rows) >= 8


@pytest.mark.parametrize("name", EVERY)
def test_a_classifier_may_lack_a_class_and_give_only_scores(name):
    points, _, labels = blobs()
    pool = pool_of(points, np.where(labels == 1, 2, labels), 4, LinearSVC())
    assert pool.probabilities(points).sum(axis=0).round(6).astype(bool).tolist() == [True, False, True, False]
    assert len(set(make_strategy(name).pick(pool, 5))) == 5


@pytest.mark.parametrize(
    ("name", "method"),
    [("least-confidence", "least_confident"), ("margin", "margin_sampling"), ("entropy", "entropy")],
)
def test_uncertainty_picks_what_scikit_activeml_picks(name, method):
    points, blob = make_blobs(150, centers=CENTRES, random_state=0)
    labels = np.where(np.arange(150) < 30, blob, -1)
    theirs = UncertaintySampling(method).query(
        points, as_nan(labels), SklearnClassifier(LogisticRegression(), classes=range(5)), batch_size=10
    )
    assert make_strategy(name).pick(pool_of(points, labels, 5), 10).tolist() == theirs.tolist()


def test_probabilistic_picks_what_scikit_activeml_picks():
    points, _, labels = blobs()
    parzen = ParzenWindowClassifier(classes=[0, 1]).fit(points, as_nan(labels))
    theirs = ProbabilisticAL(prior=0.001).query(points, as_nan(labels), parzen, batch_size=10)
    ours = make_strategy("probabilistic", 0, {"prior": 0.001})
    assert ours.pick(Pool(sparse.csr_array(points), labels, 2, parzen), 10).tolist() == theirs.tolist()


@settings(max_examples=30)
@given(st.lists(st.floats(0, 4), min_size=2, max_size=6), st.floats(0.001, 3))
def test_the_closed_form_equals_probabilistic_al(counts, prior):
    theirs = cost_reduction(np.array([counts]), m_max=1, prior=prior)
    assert gain_of_one_label(np.array([counts]), prior) == pytest.approx(theirs, abs=1e-9)


def test_probabilistic_copes_with_thousands_of_labels_in_one_place():
    points = np.linspace(-1, 1, 3001)[:, None]
    labels = np.where(np.arange(3001) % 100 == 0, -1, points[:, 0] > 0)
    parzen = ParzenWindowClassifier(classes=[0, 1]).fit(points, as_nan(labels))
    assert make_strategy("probabilistic").pick(Pool(points, labels, 2, parzen), 1).tolist() == [1500]


@pytest.mark.parametrize(("name", "method"), [("vote-entropy", "vote_entropy"), ("kl", "KL_divergence")])
def test_committees_value_rows_as_scikit_activeml_does(name, method):
    points, _, labels = blobs()
    members = [LogisticRegression(), GaussianNB(), KNeighborsClassifier(3)]
    wrapped = [SklearnClassifier(member, classes=[0, 1]) for member in members]
    _, theirs = QueryByCommittee(method).query(points, as_nan(labels), wrapped, return_utilities=True)
    ours = make_strategy(f"committee-{name}", 0, {"members": members})
    assert ours.utilities(Pool(points, labels, 2), points[20:]) == pytest.approx(theirs[0, 20:])


def test_the_entropy_of_the_mean_is_highest_where_the_members_cancel_out():
    points, labels = np.array([[-2], [-1], [1], [2], [-3], [0.01], [3]]), np.array([0, 0, 1, 1, -1, -1, -1])
    members = ["sklearn.linear_model:LogisticRegression", "sklearn.naive_bayes:GaussianNB"]
    utilities = make_strategy("committee-mean-entropy", 0, {"members": members}).utilities(
        Pool(points, labels, 2), points[4:]
    )
    assert utilities[1] == pytest.approx(np.log(2), abs=0.01)
    assert utilities[[0, 2]].max() < 0.3


def test_a_mixed_committee_works_on_sparse_rows_with_fewer_labels_than_neighbours():
    points, _, labels = blobs(labelled=4)
    members = [SVC(), KNeighborsClassifier(), DecisionTreeClassifier(), RandomForestClassifier(5)]
    strategy = make_strategy("committee-kl", 0, {"members": [*members, AdaBoostClassifier(n_estimators=3)]})
    assert np.ptp(strategy.utilities(Pool(sparse.csr_array(points), labels, 2), sparse.csr_array(points))) > 0


def test_dual_follows_its_recipe_through_both_phases():
    points, truth, labels = blobs(300, labelled=0)
    dual, phases, best = make_strategy("dual"), [], []
    density = dual.density(pool_of(points, labels), points)
    mixture = GaussianMixture(5, random_state=0).fit(points)
    assert np.corrcoef(density, np.exp(mixture.score_samples(points)))[0, 1] > 0.9
    for _ in range(8):
        pool = pool_of(points, labels)
        doubt = 1 - pool.probabilities(points).max(axis=1)
        error = doubt[labels < 0].mean()
        expected = (1 - error) * doubt + error * density if dual.phase == "mixed" else doubt * density
        assert dual.utilities(pool, points) == pytest.approx(expected)
        phases.append(dual.phase)
        (row,) = dual.pick(pool, 1)
        assert expected[row] == pytest.approx(expected[labels < 0].max())
        best.append(expected[row])
        labels[row] = truth[row]
    assert best[1] - best[0] < 0.1
    assert phases == ["density-weighted"] * 2 + ["mixed"] * 6


def test_duals_density_stays_in_range_in_many_dimensions():
    points = np.random.default_rng(0).normal(size=(200, 300)) * 1e-4
    density = make_strategy("dual").density(Pool(points, [-1] * 200, 2), points)
    assert density.max() == pytest.approx(1)
    assert density.min() > 0


@pytest.mark.parametrize("name", ["default", "core-set", "badge", "typiclust"])
def test_diverse_strategies_reach_clusters_that_have_no_label(name):
    points, cluster = make_blobs(240, 30, centers=8, cluster_std=0.3, random_state=1)
    pending = np.isin(np.arange(240), np.flatnonzero(cluster == 0)[:1])
    rows = make_strategy(name).pick(Pool(points, [-1] * 240, 2, pending=pending), 7)
    assert len(set(cluster[rows]) - {0}) >= (6 if name == "badge" else 7)


def test_the_default_passes_over_copies_of_the_most_doubtful_row():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(400, 20))
    points[300:] = np.eye(20)[1] * 6 + rng.normal(size=(100, 20)) * 0.01
    labels = np.where(np.arange(400) < 4, points[:, 0] > 0, -1)
    classifier = LogisticRegression().fit(np.eye(20)[[0]] * [[-5], [5]], [0, 1])
    pool = Pool(points, labels, 2, classifier)
    assert sum(make_strategy("margin").pick(pool, 20) >= 300) > 10
    rows = make_strategy("default").pick(pool, 20)
    assert sum(rows >= 300) == 1
    assert np.abs(points[rows, 0]).mean() < 0.3


class LastRows(PoolStrategy):
    def __init__(self, skip=0, random_state=None):
        super().__init__(random_state)
        self.skip = skip

    def choose(self, pool, size):
        # A labelled row and a repeat, neither of which may reach the batch.
        return np.array([0, *pool.candidates[::-1][self.skip :].repeat(2)])


def test_a_researchers_own_strategy_loads_by_import_path():
    points, _, labels = blobs()
    strategy = make_strategy(f"{__name__}:LastRows", 0, {"skip": "2"})
    assert strategy.pick(pool_of(points, labels), 3).tolist() == [117, 116, 115]


def test_a_foreign_strategy_may_refit_the_classifier():
    points, _, labels = blobs(30)
    strategy = make_strategy("skactiveml.pool:MonteCarloEER")
    assert set(strategy.pick(pool_of(points, labels), 2)) < set(range(20, 30))


@pytest.mark.parametrize(
    ("name", "chosen", "words"),
    [
        ("marjin", {}, "no pool strategy 'marjin'.*least-confidence"),
        ("no.such:Thing", {}, "Cannot import"),
        ("pathlib:Path", {}, "not a pool strategy"),
        ("margin", {"prior": 1}, "no setting 'prior'"),
        ("probabilistic", {"prior": 0}, "above 0"),
        ("dual", {"components": "many"}, "cannot run as it is set"),
        ("committee-kl", {"members": ["sklearn.svm:SVC"]}, "two members"),
        ("committee-kl", {"members": ["sklearn.svm:SVC", "sklearn.svm:Nothing"]}, "cannot import the member"),
    ],
)
def test_a_bad_strategy_is_refused_with_its_cause(name, chosen, words):
    with pytest.raises(AltextError, match=words):
        make_strategy(name, 0, chosen)


@pytest.mark.parametrize(("labels", "words"), [([0, 1], "one label for each row"), ([0, 1, 2], "is 2")])
def test_labels_that_do_not_fit_are_refused(labels, words):
    with pytest.raises(AltextError, match=words):
        Pool(np.zeros((3, 2)), labels, 2)
