"""One run of the suite: its options, both sides' weights, and the parses that tables share."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from amr_gs_allen.amr.corpus import Entry, format_entry
from benchmarks import places, sentences
from benchmarks.processes import Cost, Failed, probe, run, script

PAPER_BEAM = 8


@dataclass(frozen=True)
class Speed:
    """The cost of some words."""

    words: float
    cost: Cost

    def per_second(self) -> str:
        return f"{self.words / self.cost.wall:,.0f}"

    def against(self, other: "Speed") -> str:
        """How many times as fast as `other` this is, by the wall clock and by CPU time."""
        scale = self.words / other.words
        wall, cpu = other.cost.wall / self.cost.wall, other.cost.cpu / self.cost.cpu
        return f"**{scale * wall:.2f}x** ({scale * cpu:.2f}x)"


@dataclass(frozen=True)
class Parsed:
    """A timed parse. `single` is the median cost of one typical sentence on its own."""

    entries: Sequence[Entry]
    graphs: list[str]
    speed: Speed
    single: Speed

    def smatch(self, subset: Sequence[Entry] | None = None) -> str:
        """Smatch without `:wiki`, out of 100. A sentence that failed counts as an empty graph."""
        graphs = {id(entry): graph for entry, graph in zip(self.entries, self.graphs, strict=True)}
        with tempfile.TemporaryDirectory() as folder:
            predicted, gold = Path(folder, "predicted.txt"), Path(folder, "gold.txt")
            with (
                predicted.open("w", encoding="utf-8") as ours,
                gold.open("w", encoding="utf-8") as theirs,
            ):
                for entry in subset or self.entries:
                    fields = {"snt": entry.sentence}
                    print(format_entry(fields, bare(graphs[id(entry)])), end="\n\n", file=ours)
                    print(format_entry(fields, entry.text), end="\n\n", file=theirs)
            command = [script("amr-gs"), "score", str(predicted), str(gold)]
            command += ["--json", "--ignore-wiki"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise Failed(done.stderr)
        return f"{100 * json.loads(done.stdout)['smatch']['f1']:.1f}"


@dataclass
class Bench:
    quick: bool
    device: str
    threads: int
    precision: str | None
    with_peer: bool
    results: dict[str, Any] = field(default_factory=dict)  # for measurements that tables share

    @property
    def has_peer(self) -> bool:
        return self.with_peer and all(map(find_spec, ("amrlib", "en_core_web_sm")))

    def overrides(self) -> dict[str, Any]:
        """What puts our training configuration on the chosen device."""
        kind, _, index = self.device.partition(":")
        return {"trainer.cuda_device": int(index or 0) if kind == "cuda" else -1}

    def weights(self, side: str) -> Path | None:
        """The weights of "ours" or "peer", trained first if need be; None for "bundled"."""
        if side == "bundled":
            return None
        path = places.cache() / side / ("model.pt" if side == "peer" else "model.tar.gz")
        if not path.exists():
            print(f"Training {path} on Little Prince train, once.", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            if side == "peer":
                run([sys.executable, "-m", "benchmarks.peer"], threads=1)
            else:
                self._train_ours(path)
        return path

    def _train_ours(self, archive: Path) -> None:
        with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
            command = [script("allennlp"), "train", str(places.TRAINING_CONFIG), "-s", folder]
            command += ["--overrides", json.dumps(self.overrides())]
            run(command, self.threads, **places.training_data())
            Path(folder, archive.name).replace(archive)

    def model(self, side: str, beam_size: int | None) -> dict[str, Any]:
        """The arguments with which a probe loads a side."""
        return {
            "side": side,
            "weights": self.weights(side),
            "device": self.device,
            "beam_size": beam_size,
            "precision": self.precision,
        }

    def parse(
        self,
        side: str,
        entries: Sequence[Entry],
        beam_size: int | None,
        corpus: str = "little-prince",
    ) -> Parsed:
        """Parse in a new process, warmed up on dev sentences of `corpus`. Repeats are free."""
        key = repr((side, beam_size, corpus, sentences.texts(entries)))
        if key not in self.results:
            first, *singles = sentences.typical(corpus, 4 if self.quick else 10)
            warm_up = [first] if self.device == "cpu" else sentences.load(corpus, "dev")
            reply, whole = probe(
                "parse",
                self.threads,
                sentences=sentences.texts(entries),
                warm_up=sentences.texts(warm_up),
                singles=sentences.texts(singles),
                **self.model(side, beam_size),
            )
            cost = Cost(**reply["seconds"], megabytes=whole.megabytes)
            single = Speed(sentences.words(singles) / len(singles), Cost(**reply["single"]))
            speed = Speed(sentences.words(entries), cost)
            self.results[key] = Parsed(entries, reply["graphs"], speed, single)
        parsed: Parsed = self.results[key]
        return parsed


def bare(penman: str) -> str:
    """A graph on one line, without its comments."""
    lines = (line.strip() for line in penman.split("\n"))
    return " ".join(line for line in lines if line and not line.startswith("#"))


def table(rows: Sequence[dict[str, str]]) -> str:
    """Markdown, with the first row's keys as the header."""
    header = list(rows[0])
    lines = [header, ["---"] * len(header), *([row[key] for key in header] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
