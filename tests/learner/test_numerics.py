"""Each fast path gives what the plain way gives."""

import numpy as np
from altext.stream.calibration import Calibration, sharpen
from altext.stream.features import Columns, Features
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from skactiveml.classifier import ParzenWindowClassifier
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize

from altext.arrays import softmax
from altext.model.parzen import Parzen
from altext.model.ridge import OFFSET, dense_ridge, kernel_ridge
from altext.simulation.scoring import Scoreboard
from altext.stream import kernels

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
    ours = Parzen(points, np.eye(classes, dtype="f4")[truth])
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
    features = Features(normalize(presence(rng, size)), *rng.normal(0, 0.3, (2, size, 4)).astype("f4"))
    rows, targets = np.c_[features.grams.toarray(), features.dense], rng.normal(size=(size, 3)).astype("f4")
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
def test_tf_idf_weighs_the_grams_above_the_least_frequency(rng):
    held, frequency = presence(rng, 20), rng.integers(0, 9, 64).astype("f4")
    ours = sparse.csr_array(kernels.tf_idf(held.indices, held.indptr, frequency, 20, 2), held.shape)
    expected = normalize(held.toarray() * np.log(21 / (frequency + 1)) * (frequency > 2))
    assert np.allclose(ours.toarray(), expected, atol=1e-5)


@few
@given(rng=GENERATORS)
def test_weights_for_a_few_columns_ignore_the_others(rng):
    columns, rows = Columns.used_by(presence(rng, 3)), presence(rng, 10) * np.float32(0.5)
    weights = rng.normal(size=(len(columns), 3)).astype("f4")
    expected = rows.toarray()[:, columns.features] @ weights
    assert np.allclose(columns.multiply(rows, weights), expected, atol=1e-4)
    assert np.allclose(
        Columns.used_by(rows).narrow(rows) @ columns.carry(weights, Columns.used_by(rows)),
        expected,
        atol=1e-4,
    )


@few
@given(rng=GENERATORS)
def test_naive_bayes_counts_and_sums(rng):
    held, counts = presence(rng, 12, 512), np.zeros((3, 512), "f4")
    labels, amounts = rng.integers(3, size=12), rng.uniform(0, 9000, 12).astype("f4")
    kernels.add_counts(held.indices, held.indptr, counts, labels, amounts)
    assert np.allclose(counts, (np.eye(3)[labels].T * amounts) @ held, rtol=1e-5)
    # A class that has never been guessed has a huge factor.
    factors = np.array([1, 200, 1e7], "f4")
    expected = held @ np.log(counts.T.astype("f8") * factors + 2)
    assert np.allclose(
        kernels.sum_log_counts(held.indices, held.indptr, counts, factors, 2), expected, rtol=1e-4
    )


@few
@given(rng=GENERATORS, exaggeration=st.sampled_from([0.5, 2]))
def test_calibration_undoes_too_much_or_too_little_confidence(rng, exaggeration):
    logits, calibration = rng.normal(0, 1.5, (600, 3)), Calibration()
    truth, claimed = softmax(logits), softmax(exaggeration * logits)
    for chances, prediction in zip(truth, claimed, strict=True):
        calibration.observe(prediction, rng.choice(3, p=chances))
    assert abs(sharpen(claimed, calibration.power).max(axis=1).mean() - truth.max(axis=1).mean()) < 0.06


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
