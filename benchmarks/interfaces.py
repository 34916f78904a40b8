"""Measurements of whole commands. Each returns Markdown, and its docstring is printed above."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from amr_gs_allen.amr.corpus import Entry, read_entries
from amr_gs_allen.interfaces.loading import find_archive
from benchmarks import sentences
from benchmarks.bench import Bench, Speed, bare, table
from benchmarks.processes import Cost, Failed, Skipped, probe, run, script

_FIRST_SENTENCE = "The boy must not go."


@dataclass(frozen=True)
class _FileRun:
    """A file through an interface. `net` leaves out what a run on one sentence costs."""

    whole: Speed
    net: Speed
    graphs: list[str]

    def row(self, base: "_FileRun") -> dict[str, str]:
        if len(self.graphs) != len(base.graphs):
            raise Failed(f"{len(self.graphs)} graphs, where another run gave {len(base.graphs)}")
        same = sum(a == b for a, b in zip(self.graphs, base.graphs, strict=True))
        return {
            "seconds": f"{self.whole.cost.wall:.1f}",
            "ratio": self.whole.against(base.whole),
            "words/s after start-up": self.net.per_second(),
            "ratio after start-up": self.net.against(base.net),
            "same graphs": f"{same:,} of {len(self.graphs):,}",
            "MB": f"{self.whole.cost.megabytes:,.0f}",
        }


def _run_once(
    bench: Bench, interface: str, texts: list[str], threads: int, workers: int
) -> tuple[Cost, list[str]]:
    archive = str(find_archive(None))
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "input.txt"), Path(folder, "output.txt")
        if interface == "allennlp predict":
            source.write_text("".join(json.dumps({"sentence": text}) + "\n" for text in texts))
            command = [script("allennlp"), "predict", archive, str(source), "--silent"]
            command += ["--output-file", str(target), "--batch-size", str(len(texts))]
            command += ["--cuda-device", str(bench.overrides()["trainer.cuda_device"])]
            cost = run(command, threads)
            with target.open(encoding="utf-8") as lines:
                return cost, [bare(json.loads(line)["penman"]) for line in lines]
        source.write_text("".join(f"{text}\n" for text in texts), "utf-8")
        if interface == "amr-gs parse":
            command = [script("amr-gs"), "parse", "-i", str(source), "-o", str(target)]
            command += ["--model", archive, "--device", bench.device, "--workers", str(workers)]
            cost = run(command, threads)
        else:
            name = {"Parser": "api_file", "spaCy": "spacy_file"}[interface]
            _, cost = probe(
                name, threads, archive=archive, device=bench.device, source=source, target=target
            )
        return cost, [bare(entry.text) for entry in read_entries(target)]


def _run_file(
    bench: Bench, interface: str, entries: Sequence[Entry], threads: int, workers: int = 1
) -> _FileRun:
    key = repr((interface, len(entries), threads, workers))
    if key not in bench.results:
        start_up, _ = _run_once(bench, interface, [_FIRST_SENTENCE], threads, workers)
        cost, graphs = _run_once(bench, interface, sentences.texts(entries), threads, workers)
        words = sentences.words(entries)
        bench.results[key] = _FileRun(Speed(words, cost), Speed(words, cost - start_up), graphs)
    result: _FileRun = bench.results[key]
    return result


def _file(bench: Bench) -> list[Entry]:
    return sentences.thousands(bench.quick)


def interfaces(bench: Bench) -> str:
    """The bundled model through each interface, as a whole process, against the fastest."""
    names = ["Parser", "amr-gs parse", "allennlp predict"]
    if find_spec("spacy"):
        names.append("spaCy")
    runs = {name: _run_file(bench, name, _file(bench), bench.threads) for name in names}
    fastest = min(runs.values(), key=lambda result: result.net.cost.wall)
    return table([{"interface": name, **result.row(fastest)} for name, result in runs.items()])


def cores(bench: Bench) -> str:
    """`amr-gs parse` on one core and on two. Only the wall-clock ratio can gain."""
    if bench.device != "cpu" or (os.cpu_count() or 1) < 2:
        raise Skipped("it needs --device cpu and two cores")
    runs = {n: _run_file(bench, "amr-gs parse", _file(bench), threads=n, workers=n) for n in (1, 2)}
    return table([{"cores": str(n), **result.row(runs[1])} for n, result in runs.items()])


def start_up(bench: Bench) -> str:
    """A new process to its first graph, against `import torch`: the best of several runs."""
    parse = [script("amr-gs"), "parse", _FIRST_SENTENCE, "--device", bench.device]
    commands = {
        "import torch": [sys.executable, "-c", "import torch"],
        "amr-gs --help": [script("amr-gs"), "--help"],
        "bundled model": parse,
        "paper's sizes": [*parse, "--model", str(bench.weights("ours"))],
    }
    if bench.has_peer and not bench.quick:
        code = (
            "import pathlib, sys; from benchmarks.peer import PeerParser; "
            "PeerParser(pathlib.Path(sys.argv[1]), 8, sys.argv[2]).parse(sys.argv[3:])"
        )
        arguments = [str(bench.weights("peer")), bench.device, _FIRST_SENTENCE]
        commands["peer"] = [sys.executable, "-c", code, *arguments]
    rows, best = [], {}
    for name, command in commands.items():
        costs = [run(command, bench.threads) for _ in range(2 if bench.quick else 5)]
        cost = best[name] = min(costs, key=lambda cost: cost.wall)
        base = best["import torch"]
        rows.append(
            {
                "process": name,
                "seconds": f"{cost.wall:.2f}",
                "time ratio": f"**{cost.wall / base.wall:.2f}x** ({cost.cpu / base.cpu:.2f}x)",
                "MB": f"{cost.megabytes:,.0f}",
            }
        )
    return table(rows)
