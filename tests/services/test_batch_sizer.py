"""`--close-read auto`, against a modelled queue: no clock is read."""

import pytest

from altext_services.workers.learner.batch_sizer import BatchSizer

SKIM, CLOSE, COMMIT, PATIENCE = 0.0001, 0.02, 0.02, 0.5


def serve(sizer, rate, seconds, waiting=0.0, commit=COMMIT):
    """For each batch: the reviews that were waiting, how many it took, and how many it read closely."""
    batches, owed = [], 0.0
    while seconds > 0:
        taken = min(int(waiting), sizer.batch_limit(int(waiting)))
        closely, owed = divmod(owed + sizer.share(int(waiting)) * taken, 1)
        work = commit + taken * SKIM + closely * CLOSE
        sizer.observe(taken, work, int(closely), closely * CLOSE, commit)
        batches.append((waiting, taken, closely))
        waiting += rate * max(work, 0.05) - taken
        seconds -= max(work, 0.05)
    return batches


def share(batches):
    return sum(closely for _, _, closely in batches) / sum(taken for _, taken, _ in batches)


def test_a_slow_stream_is_read_closely_in_full():
    assert share(serve(BatchSizer(None, PATIENCE), rate=10, seconds=60)) == 1


@pytest.mark.parametrize("rate", [100, 1000, 5000])
def test_a_faster_stream_gets_the_spare_time_and_a_short_queue(rate):
    settled = serve(BatchSizer(None, PATIENCE), rate, seconds=60)[-50:]
    affordable = (1 / rate - SKIM) / CLOSE
    assert 0.7 * affordable < share(settled) < affordable
    assert max(waiting for waiting, _, _ in settled) < 1.5 * PATIENCE * rate


def test_a_burst_is_skimmed_and_close_reading_comes_back():
    batches = serve(BatchSizer(None, PATIENCE), rate=10, seconds=30, waiting=100_000)
    assert share(batches[:20]) == 0
    assert share(batches[-50:]) == 1


@pytest.mark.parametrize("commit", [0.3, 1.5])
def test_slow_commits_do_not_shrink_the_batches(commit):
    batches = serve(BatchSizer(None, PATIENCE), rate=1000, seconds=120, commit=commit)
    assert max(waiting for waiting, _, _ in batches) < 4000


def test_a_fixed_share_is_kept_whatever_waits_in_batches_that_stay_short():
    batches = serve(BatchSizer(0.5, PATIENCE), rate=0, seconds=10, waiting=100_000)
    assert share(batches) == pytest.approx(0.5, abs=0.01)
    assert max(closely for _, _, closely in batches) * CLOSE < PATIENCE
