import itertools
import random

import pytest

from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring.relaxation import Relaxation
from amr_gs_allen.scoring.solver import align_triples
from amr_gs_allen.scoring.triples import INSTANCE, TOP, Triple, distinct


def random_triples(rng, nodes, edges, kinds):
    """Few kinds of label make many ties, loops and parallel edges."""
    names = [f"v{i}" for i in range(nodes)]
    triples = [Triple(names[0], TOP, "top")]
    triples += [Triple(name, INSTANCE, str(rng.randrange(kinds))) for name in names]
    for _ in range(edges):
        role = f":r{rng.randrange(kinds)}"
        triples.append(Triple(rng.choice(names), role, rng.choice(names), rng.random() < 0.9))
    return distinct(triples)


def count_matches(pred, gold, mapping):
    return sum((mapping.get(s), r, mapping.get(t) if e else t, e) in gold for s, r, t, e in pred)


def brute_force(pred, gold):
    ours, theirs = ([t.source for t in side if t.role == INSTANCE] for side in (pred, gold))
    theirs += [None] * (len(ours) - len(theirs))
    gold = set(gold)
    return max(
        count_matches(pred, gold, dict(zip(ours, images, strict=True)))
        for images in itertools.permutations(theirs, len(ours))
    )


def test_equals_brute_force_and_bounds_hold_at_any_work_limit(monkeypatch):
    branched, original = [], Relaxation.solve

    def solve(self, fixed, iterations):
        branched.append(bool(fixed))
        return original(self, fixed, iterations)

    monkeypatch.setattr(Relaxation, "solve", solve)
    rng, stopped = random.Random(0), 0
    # Dense graphs of equal size are the ones whose relaxation is often fractional.
    for dense in [False] * 400 + [True] * 150:
        kinds = 2 if dense else rng.randint(1, 3)
        sizes = [(6, 20) if dense else (rng.randint(1, 6), rng.randint(0, 14)) for _ in range(2)]
        pred, gold = (random_triples(rng, *size, kinds) for size in sizes)
        best = brute_force(pred, gold)
        result = align_triples(pred, gold)
        assert len(result.matched) == result.upper_bound == best
        assert count_matches(pred, gold, result.mapping) == best
        assert len(set(result.mapping.values())) == len(result.mapping)
        assert (result.counts.pred_triples, result.counts.gold_triples) == (len(pred), len(gold))
        limited = align_triples(pred, gold, work_limit=rng.randrange(50_000))
        assert len(limited.matched) <= best <= limited.upper_bound
        stopped += limited.counts.slack > 0
    assert sum(branched) > 100 and stopped > 20


def test_a_cheap_mapping_that_meets_the_bound_skips_the_solver(monkeypatch):
    monkeypatch.setattr("amr_gs_allen.scoring.solver.Relaxation", None)
    gold = random_triples(random.Random(0), 20, 30, kinds=50)
    assert align_triples(gold[:-3], gold).missing == gold[-3:]


def test_junk_stops_at_the_same_point_whatever_was_solved_before():
    rng = random.Random(0)
    pairs = [(random_triples(rng, 120, 200, k), random_triples(rng, 30, 45, k)) for k in (1, 2, 2)]
    first = [align_triples(*pair, work_limit=10_000_000) for pair in pairs]
    again = [align_triples(*pair, work_limit=10_000_000) for pair in reversed(pairs)]
    assert first == again[::-1]
    assert all(result.counts.slack > 0 for result in first)


def test_graphs_past_the_size_limit_are_refused():
    rng = random.Random(0)
    with pytest.raises(AmrError, match="too large"):
        align_triples(random_triples(rng, 5000, 0, 9), random_triples(rng, 5000, 0, 9))
