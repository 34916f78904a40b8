"""Formats and resuming, with no model."""

import json
from dataclasses import replace

import penman
import pytest

from amr_gs_allen.amr.graph import Edge, Graph, Kind, Node
from amr_gs_allen.errors import InputError
from amr_gs_allen.interfaces.formats import FORMATS, read_parses
from amr_gs_allen.interfaces.outputs import skip_finished
from amr_gs_allen.interfaces.sources import Item
from amr_gs_allen.predictors.result import Parse, Word, describe

TEXT = "New York\u2028sleeps"
WORDS = [Word("New", 0, 3), Word("York", 4, 8), Word("sleeps", 9, 15)]
GRAPH = Graph(
    (
        Node("sleep-01", span=(9, 15), confidence=0.9),
        Node("city", span=(0, 8), confidence=0.4),
        Node("a=~e.1", Kind.STRING, span=(0, 3), confidence=0.7),
        Node("York", Kind.STRING, span=(4, 8), confidence=0.2),
    ),
    (Edge(0, "ARG0", 1, 0.8), Edge(1, "mod", 2, 0.6), Edge(1, "mod", 3, 0.1)),
)
PARSE = describe(TEXT, WORDS, GRAPH, -0.5)
ITEMS = [Item("1", "in", 1, TEXT), Item("b", "in", 3, "Zoë ::id 2"), Item("4", "in", 4, "x")]
PARSES = [PARSE, Parse(ITEMS[1].text, error="too long"), describe("x", (), Graph((Node("x"),)))]


def written(name):
    return [FORMATS[name].entry(*pair).encode() for pair in zip(ITEMS, PARSES, strict=True)]


def test_marks_count_the_tokens_and_penman_reads_every_entry():
    first, refused, last = penman.loads(b"".join(written("penman")).decode())
    marks = {triple[2]: mark.indices for triple, mark in penman.surface.alignments(first).items()}
    assert marks == {"sleep-01": (2,), "city": (0, 1), '"a=~e.1"': (0,), '"York"': (1,)}
    assert first.metadata["tok"] == "New York sleeps"
    assert refused.metadata["error"] == "too long" and refused.top is None
    assert last.metadata == {"id": "4", "snt": "x"}


@pytest.mark.parametrize("name", FORMATS)
def test_spans_and_confidences_are_read_back(name, tmp_path):
    (tmp_path / "out").write_bytes(b"".join(written(name)))
    stored = list(read_parses(str(tmp_path / "out"), name))
    assert [each.entry.id for each in stored] == ["1", "b", "4"]
    for each, parse in zip(stored, PARSES, strict=True):
        assert (each.parse.text, each.parse.error) == (parse.text, parse.error)
        assert (each.parse.nodes, each.parse.edges) == (parse.nodes, parse.edges)


def test_complete_json_loses_nothing():
    parse = replace(PARSE, alternatives=(replace(PARSE, score=-2.0),))
    assert Parse.from_json(json.loads(json.dumps(parse.to_json(complete=True)))) == parse


def test_a_json_entry_is_one_line_for_any_reader():
    assert len(written("jsonl")[0].decode().splitlines()) == 1


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_at_any_byte_resumes_at_its_last_whole_entry(name, tmp_path):
    entries, path = written(name), tmp_path / "out"
    whole = b"".join(entries)
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        items = iter(ITEMS)
        finished = skip_finished(str(path), items, FORMATS[name])
        kept = max(n for n in range(4) if len(b"".join(entries[:n])) <= size)
        assert (finished.entries, finished.size) == (kept, len(b"".join(entries[:kept])))
        assert [*filter(None, [finished.unfinished]), *items] == ITEMS[kept:]
        assert finished.errors == (kept >= 2)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("items", [ITEMS[:2], [replace(ITEMS[0], text="New")], ITEMS[1:]])
def test_another_input_is_refused(name, items, tmp_path):
    (tmp_path / "out").write_bytes(b"".join(written(name)))
    with pytest.raises(InputError, match="cannot resume"):
        skip_finished(str(tmp_path / "out"), iter(items), FORMATS[name])


def test_somebody_elses_file_is_not_taken_for_a_cut_entry(tmp_path):
    (tmp_path / "out").write_text("my notes")
    with pytest.raises(InputError, match="out:1: cannot resume"):
        skip_finished(str(tmp_path / "out"), iter(ITEMS), FORMATS["penman"])
