import random

import pytest

from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring.bootstrap import compare
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.scorer import PairScore, Scorer


def report(matched):
    return Scorer().report(PairScore({"smatch": Counts(m, 10, 10)}, None, None) for m in matched)


def test_agrees_with_the_normal_approximation():
    # The differences are +0.1 on 220 sentences and -0.1 on 180: mean 0.01, standard error 0.005.
    result = compare(report([6] * 220 + [4] * 180), report([5] * 400))["smatch"]
    assert result.difference == pytest.approx(0.01)
    assert (result.low, result.high) == pytest.approx((0.0002, 0.0198), abs=0.001)
    assert result.p_value == pytest.approx(0.045, abs=0.012)


def test_sentences_are_paired():
    matched = random.Random(0).choices(range(10), k=30)
    same = compare(report(matched), report(matched))["smatch"]
    assert (same.low, same.high, same.p_value) == (0, 0, 1)
    better = compare(report(m + 1 for m in matched), report(matched), samples=999)["smatch"]
    assert (better.low, better.high, better.p_value) == pytest.approx((0.1, 0.1, 0.001))


def test_is_seeded_and_needs_equal_lengths():
    one, other = report([1, 5, 9, 3]), report([2, 2, 8, 7])
    assert compare(one, other) == compare(one, other) != compare(one, other, seed=1)
    with pytest.raises(AmrError, match="4 and 1"):
        compare(one, report([1]))
