"""The training, development and test files of the bundled model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from amr_gs_allen.amr.corpus import Entry, format_entry, read_entries
from amr_gs_allen.amr.frames import read_frames
from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.amr.normalize import fingerprint
from amr_gs_allen.amr.notation import from_tree, to_text
from amr_gs_allen.data.selection.conventions import Frames, modernize
from amr_gs_allen.data.selection.defects import gold_defect, silver_defect
from amr_gs_allen.errors import InputError

_QALD = "qald9-amr"
_EARLY_BIO = "bio/train-early-release.txt"
_MODERN = ("little-prince/train.txt", "bio/train-partial.txt")
# Of a repeated sentence the first graph is kept, so the better sources come first.
_TRAINING = {
    "gold": (_MODERN[0], _QALD, "amr-guidelines", "propbank-examples", "legal-civil-code"),
    "bio": (_MODERN[1], _EARLY_BIO),
    "silver": (
        *("sts3k", "bamboo-sts", "argument-sim", "frank-news", "realsumm"),
        *("squad-wikipedia", "soteu"),
    ),
}
_FRAME_LISTS = ("propbank-amr-frames-arg-descr.txt", "propbank-rolesets.jsonl")
_MASSIVE_DEV = 300
_QALD_DEV = 60
_STRAY_AT = re.compile(r"@(?=<)|(?<=>)@")  # left by the tokeniser of Bio's early release


@dataclass
class Selection:
    """The entries of each file, by its path under the output folder, and what was left out."""

    files: dict[str, list[str]] = field(default_factory=dict)
    dropped: dict[str, Counter[str]] = field(default_factory=dict)


def select(data: Path, synthetic: Iterable[tuple[str, str]] = ()) -> Selection:
    """`data` holds the folders `amr` and `lexicon`. `synthetic` is more (sentence, PENMAN) pairs.

    Development and test entries are copied as they are. No training sentence equals one of them.
    """
    corpora = data / "amr"
    held_out = _held_out(corpora)
    selection = Selection(
        {name: [format_entry(e.metadata, e.text) for e in part] for name, part in held_out.items()}
    )
    listed = {frame for name in _FRAME_LISTS for frame in read_frames(data / "lexicon" / name)}
    modern = (entry for name in _MODERN for entry in read_entries(corpora / name))
    sieve = _Sieve(
        Frames(listed, filter(None, map(_graph, modern))),
        {fingerprint(entry.sentence or "") for part in held_out.values() for entry in part},
        selection,
    )
    for group, sources in _TRAINING.items():
        for source in sources:
            sieve.add(group, source, read_entries(corpora / source))
    made = (Entry("synthetic", 1, {"snt": text}, graph) for text, graph in synthetic)
    sieve.add("synthetic", "synthetic", made)
    return selection


def _held_out(corpora: Path) -> dict[str, list[Entry]]:
    parts = {
        f"{split}/{name}.txt": list(read_entries(corpora / name / f"{split}.txt"))
        for split in ("dev", "test")
        for name in ("little-prince", "bio")
    }
    massive = list(read_entries(corpora / "massive-amr"))
    questions = list({entry.sentence: entry for entry in read_entries(corpora / _QALD)}.values())
    questions = [entry for entry in questions if _graph(entry)]
    return parts | {
        "dev/massive.txt": massive[:_MASSIVE_DEV],
        "test/massive.txt": massive[_MASSIVE_DEV:],
        "dev/qald.txt": Random(0).sample(questions, min(_QALD_DEV, len(questions) // 2)),
    }


def _graph(entry: Entry) -> Graph | None:
    try:
        return from_tree(entry.tree())
    except InputError:
        return None


class _Sieve:
    def __init__(self, frames: Frames, held_out: set[str], selection: Selection) -> None:
        self._frames = frames
        self._held_out = held_out
        self._selection = selection
        self._seen: set[str] = set()

    def add(self, group: str, source: str, entries: Iterable[Entry]) -> None:
        kept = self._selection.files.setdefault(f"train/{group}.txt", [])
        kept += self._kept(source, entries, trusted=group in ("gold", "bio"))

    def _kept(self, source: str, entries: Iterable[Entry], trusted: bool) -> Iterator[str]:
        dropped = self._selection.dropped[source] = Counter()
        for number, entry in enumerate(entries, 1):
            text = _STRAY_AT.sub("", entry.sentence or "")
            key = fingerprint(text)
            if key in self._held_out or key in self._seen:
                dropped["a repeat" if key in self._seen else "a dev or test sentence"] += 1
                continue
            graph = _graph(entry)
            if graph is None:
                dropped["a malformed graph"] += 1
                continue
            if source == _EARLY_BIO:
                graph = self._frames.with_later_frames(graph)
            graph = self._frames.without_invented(modernize(graph, text))
            defect = (
                gold_defect(text, graph) if trusted else silver_defect(text, graph, self._frames)
            )
            if defect:
                dropped[defect] += 1
                continue
            self._seen.add(key)
            name = source.removesuffix(".txt")
            yield format_entry({"id": f"{name}.{number}", "snt": text}, to_text(graph))
