"""Each fast path gives what the plain way gives."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from skactiveml.classifier import ParzenWindowClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize

from altext.arrays import sharpen, softmax
from altext.model.calibration import likeliest_power
from altext.model.features import kernels
from altext.model.features.linear import Features, GramColumns
from altext.model.parameters import DEFAULTS
from altext.model.parzen import fit_parzen
from altext.model.ridge import OFFSET, dense_ridge, iterative_ridge, kernel_ridge
from altext.simulation.scoring import Scoreboard

GENERATORS = st.integers(0, 2**32).map(np.random.default_rng)
few = settings(max_examples=20)


def presence(rng, rows, width=64):
    """Some columns are common and some rare, and the first row is empty."""
    held = rng.random((rows, width)) < rng.random(width) ** 4
    held[0] = False
    return sparse.csr_array(held.astype("f4"))


@few
@given(rng=GENERATORS, classes=st.integers(2, 6), labels=st.integers(1, 60))
def test_the_parzen_counts_are_scikit_activemls(rng, classes, labels):
    points, scores = (
        rng.normal(size=(labels, classes)).astype("f4"),
        rng.normal(size=(9, classes)).astype("f4"),
    )
    truth = rng.integers(classes, size=labels)
    ours = fit_parzen(points, np.eye(classes, dtype="f4")[truth])
    theirs = ParzenWindowClassifier(classes=range(classes), metric_dict={"gamma": ours.gamma}).fit(
        points, truth
    )
    assert np.allclose(ours.counts(scores), theirs.predict_freq(scores), atol=1e-4)
    assert np.allclose(ours.probabilities(scores).sum(axis=1), 1)


def plain_ridge(rows, targets, penalty):
    padded = np.c_[rows, np.full(len(rows), OFFSET**0.5)]
    return np.linalg.solve(padded.T @ padded + penalty * np.eye(padded.shape[1]), padded.T @ targets)[:-1]


@few
@given(rng=GENERATORS, size=st.integers(2, 70))
def test_leave_one_out_scores_are_those_of_really_leaving_one_out(rng, size):
    features = Features(normalize(presence(rng, size)), None, *rng.normal(0, 0.3, (2, size, 4)).astype("f4"))
    rows, targets = (
        np.c_[features.grams.toarray(), features.embeddings, features.topics],
        rng.normal(size=(size, 3)).astype("f4"),
    )
    expected = [
        rows[n] @ plain_ridge(np.delete(rows, n, 0), np.delete(targets, n, 0), 1.5) for n in range(size)
    ]
    fitted = rows @ plain_ridge(rows, targets, 1.5)

    weights, left_out = kernel_ridge(features, targets, 1.5)
    assert np.allclose(left_out, expected, atol=1e-3)
    assert np.allclose(weights.score(features), fitted, atol=1e-3)
    weights, left_out = dense_ridge(rows, targets, 1.5)
    assert np.allclose(left_out, expected, atol=1e-3)
    assert np.allclose(rows @ weights, fitted, atol=1e-3)


@few
@given(rng=GENERATORS)
def test_the_iterative_ridge_reaches_scikit_learns(rng):
    features = Features(normalize(presence(rng, 40)), None, *rng.normal(0, 0.3, (2, 40, 4)).astype("f4"))
    rows, targets = (
        np.c_[features.grams.toarray(), features.embeddings],
        rng.normal(size=(40, 3)).astype("f4"),
    )
    expected = rows @ Ridge(1.5).fit(rows, targets).coef_.T
    assert np.allclose(iterative_ridge(features, targets, 1.5, 20).score(features), expected, atol=1e-3)


@few
@given(rng=GENERATORS)
def test_tf_idf_weighs_the_vocabularys_grams_alone(rng):
    held, columns, idf = presence(rng, 20), GramColumns(rng.permutation(50)[:30]), rng.random(30, "f4")
    ours = sparse.csr_array(kernels.tf_idf(held.indices, held.indptr, columns.numbers, idf), (20, 30))
    assert np.allclose(ours.toarray(), normalize(held.toarray()[:, columns.features] * idf), atol=1e-5)


@few
@given(rng=GENERATORS, classes=st.integers(1, 9))
def test_weights_for_a_few_columns_ignore_the_others(rng, classes):
    columns, rows = GramColumns.used_by(presence(rng, 3)), presence(rng, 10) * np.float32(0.5)
    weights = rng.normal(size=(len(columns), classes)).astype("f4")
    expected = rows.toarray()[:, columns.features] @ weights
    assert np.allclose(columns.multiply(rows, weights), expected, atol=1e-4)


@few
@given(rng=GENERATORS)
def test_naive_bayes_counts_the_first_columns(rng):
    held, counts = presence(rng, 12, 512), np.zeros((400, 3), "f4")
    labels, amounts = rng.integers(3, size=12), rng.uniform(0, 9000, 12).astype("f4")
    kernels.add_counts(held.indices, held.indptr, labels, amounts, counts)
    assert np.allclose(counts.T, ((np.eye(3)[labels].T * amounts) @ held)[:, :400], rtol=1e-5)


@few
@given(rng=GENERATORS, exaggeration=st.sampled_from([0.5, 2]))
def test_calibration_undoes_too_much_or_too_little_confidence(rng, exaggeration):
    logits = rng.normal(0, 1.5, (600, 3))
    truth, claimed = softmax(logits), softmax(exaggeration * logits)
    right = claimed.argmax(axis=1) == [rng.choice(3, p=chances) for chances in truth]
    power = likeliest_power(claimed, right, DEFAULTS.calibration)
    assert abs(sharpen(claimed, power).max(axis=1).mean() - truth.max(axis=1).mean()) < 0.06


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([*"abcd", None])), min_size=1))
def test_the_scoreboard_agrees_with_scikit_learn(pairs):
    truths, predicted = zip(*pairs, strict=True)
    board = Scoreboard()
    board.add([None, *truths], ["a", *predicted])
    right = [truth == guess for truth, guess in pairs]
    assert board.accuracy == np.mean(right)
    assert board.final_accuracy == np.mean(right[len(right) * 4 // 5 :])
    classes = sorted({*truths, *predicted} - {None})
    expected = f1_score(truths, list(map(str, predicted)), labels=classes, average="macro", zero_division=0)
    assert np.isclose(board.macro_f1, expected)
