"""Reports as plain text. Scores are percentages here, as in the literature."""

from collections.abc import Mapping, Sequence

from amr_gs_allen.amr.corpus import Entry
from amr_gs_allen.scoring.bootstrap import Comparison
from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.fine_grained import FINE_GRAINED
from amr_gs_allen.scoring.scorer import PairScore

_TITLES = {"smatch": "Smatch"} | {name: score.title for name, score in FINE_GRAINED.items()}


def score_table(totals: Mapping[str, Counts]) -> str:
    rows = [["", "F1", "Precision", "Recall", "Matched", "Predicted", "Gold"]]
    for name, c in totals.items():
        shares = ["-"] * 3 if c.empty else [_f1(c), _percent(c.precision), _percent(c.recall)]
        rows.append([_TITLES[name], *shares, _matched(c), str(c.pred_triples), str(c.gold_triples)])
    return _table(rows)


def comparison_table(comparisons: Mapping[str, Comparison]) -> str:
    rows = [["", "F1", "Other", "Difference", "95% interval", "p"]]
    for name, c in comparisons.items():
        difference, low, high = (f"{100 * value:+.2f}" for value in (c.difference, c.low, c.high))
        scores = [_percent(c.f1), _percent(c.other_f1)]
        p_value = f"{c.p_value:.4f}" if c.p_value >= 5e-5 else "<0.0001"
        rows.append([_TITLES[name], *scores, difference, f"{low} to {high}", p_value])
    return _table(rows)


def sentence_block(number: int, entry: Entry, pair: PairScore) -> str:
    counts = pair.counts["smatch"]
    lines = [
        f"{number}{f' ({entry.id})' if entry.id else ''}: F1 {_f1(counts)}, "
        f"matched {_matched(counts)}, predicted {counts.pred_triples}, gold {counts.gold_triples}"
    ]
    if entry.sentence:
        lines.append(entry.sentence)
    if further := [
        (name, c) for name, c in pair.counts.items() if name != "smatch" and not c.empty
    ]:
        lines.append(", ".join(f"{_TITLES[name]} {_f1(c)}" for name, c in further))
    if pair.unreadable:
        lines.append(f"unreadable: {pair.unreadable}")
    if pair.alignment:
        lines += [f"missing  {triple}" for triple in pair.alignment.missing]
        lines += [f"extra    {triple}" for triple in pair.alignment.extra]
    return "\n  ".join(lines)


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _f1(counts: Counts) -> str:
    return _percent(counts.f1) + (f" to {_percent(counts.f1_upper_bound)}" if counts.slack else "")


def _matched(counts: Counts) -> str:
    return str(counts.matched) + (f" to {counts.matched + counts.slack}" if counts.slack else "")


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([title.ljust(first), *map(str.rjust, cells, widths)]) for title, *cells in rows
    )
