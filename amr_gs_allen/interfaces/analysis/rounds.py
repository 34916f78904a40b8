"""Figure 4: Smatch by the number of inference rounds, and by sentence length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from amr_gs_allen.interfaces.analysis.output import figure, markdown
from amr_gs_allen.scoring.scorer import Report

_SAMPLES = 10_000
_DRAWN_TOGETHER = 250


@dataclass(frozen=True)
class Estimate:
    """Smatch points, and their 95% interval."""

    value: float
    low: float
    high: float

    def text(self, sign: str = "") -> str:
        return f"{self.value:{sign}.1f} ({self.low:{sign}.1f} to {self.high:{sign}.1f})"


@dataclass(frozen=True)
class Group:
    """Sentences of some lengths. `gains` is keyed by (fewer rounds, more rounds)."""

    title: str
    size: int
    scores: dict[int, Estimate]
    gains: dict[tuple[int, int], Estimate]


def analyze(
    runs: Mapping[int, Sequence[Report]], lengths: Sequence[int], limits: Sequence[int], seed: int
) -> list[Group]:
    """All sentences, then each class of length that has any. `runs` has a report for each seed.

    A score is the mean over seeds. Its interval adds two kinds of draw: a bootstrap over
    sentences, the same for every run, and Student's t for the mean of the seeds. Resampling three
    seeds instead would give intervals that are much too narrow.
    """
    # Shape: (seeds, sentences, F1's numerator and denominator).
    terms = {
        rounds: np.array([_terms(report) for report in reports], dtype=np.float64)
        for rounds, reports in sorted(runs.items())
    }
    words = np.array(lengths)
    classes = {"all": np.full(len(words), True)}
    bounds = [0, *sorted(set(limits))]
    for low, high in pairwise(bounds):
        classes[f"{low + 1} to {high} words"] = (np.maximum(words, 1) > low) & (words <= high)
    classes[f"over {bounds[-1]} words"] = words > bounds[-1]
    random = np.random.default_rng(seed)
    return [
        _group(title, {rounds: both[:, chosen] for rounds, both in terms.items()}, random)
        for title, chosen in classes.items()
        if chosen.any()
    ]


def table(groups: Sequence[Group], runs: Mapping[int, Sequence[Report]]) -> str:
    rows = [["Rounds", "Runs", *(f"{group.title} (n = {group.size})" for group in groups)]]
    for rounds in groups[0].scores:
        scores = [group.scores[rounds].text() for group in groups]
        rows.append([str(rounds), str(len(runs[rounds])), *scores])
    for fewer, more in groups[0].gains:
        gains = [group.gains[fewer, more].text("+") for group in groups]
        rows.append([f"{more} minus {fewer}", "", *gains])
    seeded = [len(reports) > 1 for reports in runs.values()]
    over = "seeds and sentences" if any(seeded) else "sentences"
    caveat = "" if all(seeded) else " A single run says nothing of how seeds vary."
    return f"{markdown(rows)}\n\nSmatch, with 95% intervals over {over}.{caveat}"


def plot(groups: Sequence[Group], path: Path) -> None:
    rounds = list(groups[0].scores)
    with figure(path, 8, 3.4) as drawing:
        scores, gains = drawing.subplots(1, 2)
        for number, group in enumerate(groups):
            shift = 0.05 * (number - (len(groups) - 1) / 2)
            style = {"marker": "o", "markersize": 4, "capsize": 2, "label": group.title}
            style |= {"linestyle": "--"} if number else {"color": "black"}
            since_first = [Estimate(0, 0, 0), *(group.gains[rounds[0], n] for n in rounds[1:])]
            for axes, points in ((scores, list(group.scores.values())), (gains, since_first)):
                errors = np.clip([(p.value - p.low, p.high - p.value) for p in points], 0, None)
                axes.errorbar(np.add(rounds, shift), [p.value for p in points], errors.T, **style)
        scores.set(xlabel="Inference rounds", ylabel="Smatch", xticks=rounds)
        gains.set(xlabel="Inference rounds", ylabel=f"Gain over {rounds[0]}", xticks=rounds)
        gains.axhline(0, color="grey", linewidth=0.6, zorder=0)
        handles = scores.get_legend_handles_labels()
        drawing.legend(*handles, loc="outside upper center", ncols=4, frameon=False)


def _terms(report: Report) -> list[tuple[int, int]]:
    counts = [pair.counts["smatch"] for pair in report.pairs]
    return [(2 * c.matched, c.pred_triples + c.gold_triples) for c in counts]


def _group(title: str, terms: dict[int, NDArray[np.float64]], random: np.random.Generator) -> Group:
    size = next(iter(terms.values())).shape[1]
    chunks: dict[int, list[NDArray[np.float64]]] = {rounds: [] for rounds in terms}
    for _ in range(_SAMPLES // _DRAWN_TOGETHER):
        times_drawn = random.multinomial(size, np.full(size, 1 / size), _DRAWN_TOGETHER)
        for rounds, both in terms.items():
            chunks[rounds].append(_f1(times_drawn @ both).mean(0))
    values, draws = {}, {}
    for rounds, both in terms.items():
        by_seed = _f1(both.sum(1))
        values[rounds], draws[rounds] = by_seed.mean(), np.concatenate(chunks[rounds])
        if (seeds := len(by_seed)) > 1:
            error = by_seed.std(ddof=1) / np.sqrt(seeds)
            draws[rounds] += error * random.standard_t(seeds - 1, _SAMPLES)
    first, *later = terms
    pairs = dict.fromkeys([*((first, rounds) for rounds in later), *pairwise(later)])
    return Group(
        title,
        size,
        {rounds: _estimate(values[rounds], draws[rounds].clip(0, 100)) for rounds in terms},
        {(a, b): _estimate(values[b] - values[a], draws[b] - draws[a]) for a, b in pairs},
    )


def _f1(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    return 100 * sums[..., 0] / sums[..., 1]


def _estimate(value: float, draws: NDArray[np.float64]) -> Estimate:
    return Estimate(float(value), *np.quantile(draws, [0.025, 0.975]).tolist())
