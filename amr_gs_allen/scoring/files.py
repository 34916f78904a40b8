"""Scores for corpus files, with a check that their entries are in step."""

import html
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from amr_gs_allen.amr.corpus import Entry, MalformedGraph, corpus_files, read_entries
from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.scoring.scorer import Report, Scorer
from amr_gs_allen.textio import StrPath, read_lines

# What tokenisers and cleaners add or remove: tags, and the Penn Treebank's names for brackets.
_MARKUP = re.compile(r"<\s*/?\s*[a-z][^<>]*>|-[lr][rsc]b-")
_DIGIT = re.compile(r"\d")
_MIN_SIMILARITY = 0.8


def score_files(
    pred: StrPath, gold: StrPath, scorer: Scorer | None = None, *, check_sentences: bool = True
) -> Report:
    """Score two files, folders or globs entry by entry."""
    pred_entries, gold_entries = load_entries(pred), load_entries(gold)
    check_in_step(pred_entries, gold_entries, check_sentences=check_sentences)
    return score_entries(pred_entries, gold_entries, scorer or Scorer())


def load_entries(source: StrPath) -> list[Entry]:
    """The entries of AMR corpus files, and of JSON lines in files named `*.jsonl`."""
    entries: list[Entry] = []
    for path in corpus_files(source):
        is_json = path.removesuffix(".gz").endswith(".jsonl")
        found = list(_json_entries(path) if is_json else read_entries(path))
        if found and all(entry.text.startswith("{") for entry in found):
            raise InputError("looks like JSON lines, which need a file named *.jsonl", path)
        entries += found
    if not entries:
        raise InputError("holds no graphs", os.fspath(source))
    return entries


def score_entries(pred: Sequence[Entry], gold: Sequence[Entry], scorer: Scorer) -> Report:
    """As `Scorer.corpus`, with the file and line in every error and `unreadable` message."""
    pairs = []
    for ours, theirs in zip(pred, gold, strict=True):
        try:
            pair = scorer.pair(ours.text, theirs.text)
        except AmrError as error:
            offset = error.offset if isinstance(error, MalformedGraph) else 0
            raise InputError(str(error), theirs.path, theirs.line + offset) from None
        pairs.append(replace(pair, unreadable=pair.unreadable and _placed(ours, pair.unreadable)))
    return scorer.report(pairs)


def check_in_step(
    pred: Sequence[Entry], gold: Sequence[Entry], *, check_sentences: bool = True
) -> None:
    """Raise an `InputError` at the first entry that has the wrong partner, or none."""
    sizes = f"{len(pred)} predicted entries, {len(gold)} gold"
    if check_sentences:
        gold_keys = [_letters(entry) for entry in gold]
        known = set(gold_keys)
        for number, (ours, theirs, wanted) in enumerate(
            zip(pred, gold, gold_keys, strict=False), 1
        ):
            key = _letters(ours)
            if key and wanted and key != wanted and (key in known or not _similar(key, wanted)):
                raise InputError(
                    f"entry {number} is out of step: {_describe(ours)}, but "
                    f"{theirs.path}:{theirs.line} has {_describe(theirs)} ({sizes})",
                    ours.path,
                    ours.line,
                )
    if len(pred) != len(gold):
        common = min(len(pred), len(gold))
        lone = max(pred, gold, key=len)[common]
        message = f"entry {common + 1} has no partner: {_describe(lone)} ({sizes})"
        raise InputError(message, lone.path, lone.line)


def _json_entries(path: str) -> Iterator[Entry]:
    """As the parser writes them. A record with an `error` is an entry whose graph is missing."""
    for number, line in read_lines(path):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            text = "" if "error" in record else record["penman"]
            # On one line, so that a fault in the graph is reported at the record's own.
            rows = (row for row in text.split("\n") if not row.startswith("#"))
            fields = {"id": record.get("id"), "snt": record.get("sentence")}
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                "not a JSON object with a graph under 'penman'", path, number
            ) from None
        metadata = {key: str(value) for key, value in fields.items() if value is not None}
        yield Entry(path, number, metadata, " ".join(rows))


def _placed(entry: Entry, cause: str) -> str:
    try:
        entry.tree()
    except InputError as error:
        return str(error)
    return str(InputError(cause, entry.path, entry.line))


def _letters(entry: Entry) -> str:
    """What is left of a sentence however it was tokenised, cased or marked up."""
    text = unicodedata.normalize("NFKD", html.unescape(entry.sentence or "")).casefold()
    return "".join(filter(str.isalnum, _MARKUP.sub("", text)))


def _similar(one: str, other: str) -> bool:
    if _DIGIT.findall(one) != _DIGIT.findall(other):
        return False
    # The comparison is quadratic, and the start of a long sentence says enough.
    return SequenceMatcher(None, one[:500], other[:500], autojunk=False).ratio() >= _MIN_SIMILARITY


def _describe(entry: Entry) -> str:
    text = entry.sentence or " ".join(entry.text.split())
    quoted = repr(text if len(text) <= 60 else text[:57] + "...")
    return f"{quoted} (id {entry.id})" if entry.id else quoted
