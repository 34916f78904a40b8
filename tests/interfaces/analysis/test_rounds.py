import numpy as np
import pytest

from amr_gs_allen.interfaces.analysis import rounds
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.scorer import PairScore, Scorer


def report(matched):
    pairs = [PairScore({"smatch": Counts(int(m), 100, 100)}, None, None) for m in matched]
    return Scorer().report(pairs)


def test_the_interval_over_seeds_is_students():
    runs = {1: [report([matched] * 5) for matched in (50, 52, 54)]}
    score = rounds.analyze(runs, [3] * 5, [15], seed=0)[0].scores[1]
    half = 4.303 * 2 / np.sqrt(3)
    assert (score.low, score.value, score.high) == pytest.approx(
        (52 - half, 52, 52 + half), abs=0.4
    )


def test_sentences_are_paired_and_grouped_by_length():
    matched = np.random.default_rng(0).integers(20, 80, 100)
    runs = {4: [report(matched + np.repeat([0, 6], 50))], 1: [report(matched)]}
    whole, short, long = rounds.analyze(runs, [15] * 50 + [31] * 50, [15, 30], seed=0)
    assert (short.title, long.title, long.size) == ("1 to 15 words", "over 30 words", 50)
    width = whole.scores[1].high - whole.scores[1].low
    assert width == pytest.approx(2 * 1.96 * matched.std() / 10, rel=0.1)
    gain = long.gains[1, 4]
    assert (gain.low, gain.value, gain.high) == pytest.approx((6, 6, 6))
    assert whole.gains[1, 4].value == pytest.approx(3)
