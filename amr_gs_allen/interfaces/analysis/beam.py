"""Figure 6: Smatch and speed by beam size."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from amr_gs_allen.amr.parse_options import ParseOptions
from amr_gs_allen.interfaces.analysis.output import figure, markdown
from amr_gs_allen.interfaces.analysis.runs import Trial


@dataclass(frozen=True)
class Point:
    size: int
    smatch: float
    sentences_per_second: float
    words_per_second: float


def analyze(trial: Trial, sizes: Sequence[int], lengths: Sequence[int]) -> list[Point]:
    points = []
    for size in sorted(set(sizes)):
        report, seconds = trial.run(ParseOptions(beam_size=size))
        smatch = 100 * report["smatch"].f1
        points.append(Point(size, smatch, len(lengths) / seconds, sum(lengths) / seconds))
    return points


def table(points: Sequence[Point]) -> str:
    rows = [["Beam", "Smatch", "Sentences/s", "Words/s"]]
    for p in points:
        speeds = f"{p.sentences_per_second:.1f}", f"{p.words_per_second:,.0f}"
        rows.append([str(p.size), f"{p.smatch:.2f}", *speeds])
    return markdown(rows)


def plot(points: Sequence[Point], path: Path) -> None:
    sizes = [point.size for point in points]
    with figure(path, 8, 3.2) as drawing:
        accuracy, speed = drawing.subplots(1, 2)
        accuracy.plot(sizes, [point.smatch for point in points], "o-", color="black")
        accuracy.set(xlabel="Beam size", ylabel="Smatch", xticks=sizes)
        speed.plot(sizes, [point.words_per_second for point in points], "o-", color="black")
        speed.set(xlabel="Beam size", ylabel="Words per second", xticks=sizes, ylim=(0, None))
