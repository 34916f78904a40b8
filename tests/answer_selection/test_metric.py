from itertools import permutations

import pytest

from amr_gs_allen.answer_selection.metric import RankingMetric


def test_clean_and_raw_averages():
    metric = RankingMetric()
    metric([4, 3, 2, 1], [False, True, False, True])
    metric([1, 2], [False, True])
    metric([1], [True])
    metric([1], [False])
    clean = {"map": 0.75, "mrr": 0.75, "questions": 2}
    assert metric.get_metric(True) == clean | {
        "raw_map": 0.625,
        "raw_mrr": 0.625,
        "raw_questions": 4,
    }
    assert metric.get_metric()["raw_questions"] == 0


@pytest.mark.parametrize("correct", sorted(set(permutations([True, True, False]))))
def test_a_constant_scorer_gains_nothing_from_the_order(correct):
    metric = RankingMetric()
    metric([0, 0, 0], correct)
    assert metric.get_metric()["map"] == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert metric.get_metric()["mrr"] == 1 / 2
