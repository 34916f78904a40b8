"""Is one system really better than another? A paired bootstrap over sentences."""

from dataclasses import dataclass

import numpy as np

from amr_gs_allen.errors import AmrError
from amr_gs_allen.scoring.scorer import Report

_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Comparison:
    """`difference` is `f1 - other_f1`, and `low` to `high` its 95% percentile interval."""

    f1: float
    other_f1: float
    difference: float
    low: float
    high: float
    p_value: float


def compare(
    report: Report, other: Report, *, samples: int = 10_000, seed: int = 0
) -> dict[str, Comparison]:
    """Compare two systems' reports on the same gold graphs, for each score that both have.

    The p-value is two-sided: the share of resampled differences that lie at least as far from the
    observed difference as that lies from zero.
    """
    size = len(report.pairs)
    if not size or size != len(other.pairs):
        raise AmrError(f"cannot pair reports of {size} and {len(other.pairs)} sentences")
    if samples < 1 or seed < 0:
        raise AmrError("the bootstrap needs at least one sample, and a seed that is not negative")
    names = [name for name in report.totals if name in other.totals]
    # Shape: (sentences, scores, systems, F1's numerator and denominator).
    terms = np.array(
        [
            [
                [
                    (2 * c.matched, c.pred_triples + c.gold_triples)
                    for c in (a.counts[n], b.counts[n])
                ]
                for n in names
            ]
            for a, b in zip(report.pairs, other.pairs, strict=True)
        ],
        dtype=np.float64,
    )
    random = np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // size)
    chunks = []
    for done in range(0, samples, step):
        times_drawn = random.multinomial(size, np.full(size, 1 / size), min(step, samples - done))
        part, whole = np.moveaxis(np.tensordot(times_drawn, terms, 1), -1, 0)
        f1 = np.divide(part, whole, out=np.ones_like(part), where=whole > 0)
        chunks.append(f1[..., 0] - f1[..., 1])

    result = {}
    for name, resampled in zip(names, np.concatenate(chunks).T, strict=True):
        ours, theirs = report[name].f1, other[name].f1
        difference = ours - theirs
        low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
        as_far = int((np.abs(resampled - difference) >= abs(difference) - 1e-12).sum())
        result[name] = Comparison(ours, theirs, difference, low, high, (as_far + 1) / (samples + 1))
    return result
