"""The Python interface, the predictor under it, and the spaCy component."""

import json
import logging
import subprocess
import sys
import tarfile
import unicodedata

import penman
import pytest
import smatch
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from amr_gs_allen import AmrError, Parser
from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.amr.sentence import MAX_WORDS
from amr_gs_allen.predictors.amr import AmrPredictor
from amr_gs_allen.scoring.triples import graph_triples

SENTENCE = "The boy wants to go."


def check_valid(parse):
    """One connected graph that `penman` writes back unchanged, and that `smatch` reads."""
    assert parse.error is None
    assert parse_tree(parse.penman) == penman.parse(parse.penman)
    assert penman.encode(parse.graph, indent=4) == parse.penman
    assert len(parse.graph.instances()) == sum(node.kind == "concept" for node in parse.nodes)
    if "~e." not in parse.penman:
        assert smatch.amr.AMR.parse_AMR_line(parse.one_line()) is not None


def test_awkward_sentences_give_valid_graphs(parser, awkward, caplog):
    with caplog.at_level(logging.WARNING):
        parses = parser.parse(awkward)
        assert [parse.text for parse in parses] == awkward
        for parse in parses:
            check_valid(parse)
    assert not caplog.records


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.characters() | st.sampled_from(' "\\():~/#'), max_size=25), max_size=10))
def test_any_unicode_gives_a_graph(parser, texts):
    for text, parse in zip(texts, parser.parse(texts, alignments=True, beam_size=1), strict=True):
        check_valid(parse)
        spans = [token[1:] for token in parse.tokens] + [n.span for n in parse.nodes if n.span]
        assert all(0 <= start <= end <= len(text) for start, end in spans)


def test_a_graph_does_not_depend_on_its_neighbours(parser, awkward):
    together = [parse.penman for parse in parser.parse(awkward)]
    assert together[::3] == [parser.parse(text).penman for text in awkward[::3]]


def test_typography_changes_nothing(parser):
    plain = 'Zoë said "I don\'t know" today.'
    fancy = "\ufeff" + unicodedata.normalize("NFD", "Zoë\xa0said “I don’t know” today.\r")
    one, other = parser.parse([plain, fancy])
    assert one.penman == other.penman
    assert [fancy[token.start : token.end] for token in other.tokens[:3]] == [
        "Zoe\u0308",
        "said",
        "“",
    ]


@pytest.mark.parametrize("text", ["a " * (MAX_WORDS + 1), "a" * 100_000, "a,b;" * 2000], ids=len)
def test_too_long_costs_only_itself(parser, text):
    before, refused, after = parser.parse([SENTENCE, text, SENTENCE])
    assert before.penman == after.penman != refused.penman == ""
    with pytest.raises(AmrError, match="the limit is"):
        _ = refused.graph
    with pytest.raises(AmrError, match="the limit is"):
        parser.parse(text)


def test_a_failure_inside_the_model_costs_only_its_sentence(parser, monkeypatch):
    search = parser.predictor._model.parse

    def failing(sentences, options):
        if any(sentence.text == "boom" for sentence in sentences):
            raise RuntimeError("out of memory")
        return search(sentences, options)

    monkeypatch.setattr(parser.predictor._model, "parse", failing)
    parses = parser.parse(["it", "boom", "it"])
    assert [bool(parse.penman) for parse in parses] == [True, False, True]
    assert "out of memory" in parses[1].error


def test_extras_are_off_by_default_and_leave_the_graph_alone(parser):
    plain = parser.parse(SENTENCE, beam_size=4)
    rich = parser.parse(SENTENCE, beam_size=4, alignments=True, confidence=True, n_best=3)
    assert set(plain.to_json()) == {"sentence", "penman"}
    assert rich.graph.triples == plain.graph.triples
    assert all(0 <= part.confidence <= 1 for part in (*rich.nodes, *rich.edges))
    assert len(penman.surface.alignments(rich.graph)) == sum(bool(n.span) for n in rich.nodes) > 0
    scores = [each.score for each in rich.n_best]
    assert 1 < len(scores) <= 3 and scores == sorted(scores, reverse=True)
    assert len({frozenset(graph_triples(each.penman)) for each in rich.n_best}) == len(scores)
    assert "<svg" in rich._repr_html_()


def test_running_text_and_empty_text(parser):
    assert [parse.text for parse in parser.parse_text("It rains. We\nstay.")] == [
        "It rains.",
        "We stay.",
    ]
    assert parser.parse([]) == []
    for text in (" ", "\ufeff", "\u200b <br/>"):
        assert parser.parse(text).penman == "(a / amr-empty)"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"beam_size": 0}, "beam_size must be"),
        ({"beam": 2}, "unknown option 'beam'"),
        ({"confidence": "no"}, "true or false"),
        ({"precision": "fp8"}, "unknown precision"),
        ({"device": "tpu"}, "unknown device"),
        ({"device": f"cuda:{torch.cuda.device_count()}"}, "no device"),
    ],
)
def test_a_bad_option_is_named(tiny_archive, arguments, message):
    with pytest.raises(AmrError, match=message):
        Parser.load(tiny_archive, **arguments)


def test_a_wrong_archive_is_one_line(tiny_archive, tmp_path):
    (tmp_path / "text").write_text("hello")
    with open(tiny_archive, "rb") as whole:
        (tmp_path / "cut").write_bytes(whole.read(2000))
    with tarfile.open(tmp_path / "other", "w:gz") as tar:
        tar.add(tmp_path / "text", "text")
    for name in ("text", "cut", "other", "absent", ""):
        with pytest.raises(AmrError, match="model archive") as raised:
            Parser.load(tmp_path / name)
        assert str(raised.value).startswith(str(tmp_path)) and "\n" not in str(raised.value)


def test_the_predictor_keeps_ids_and_reports_bad_inputs(parser):
    good, *bad = parser.predictor.predict_batch_json(
        [{"id": 7, "sentence": SENTENCE}, {"id": 8, "text": SENTENCE}, {"sentence": 3}, []]
    )
    assert good == {"id": 7, "sentence": SENTENCE, "penman": parser.parse(SENTENCE).penman}
    assert bad[0]["id"] == 8 and all('"sentence"' in each["error"] for each in bad)
    instance = parser.predictor._json_to_instance({"sentence": SENTENCE})
    assert parser.predictor.predict_instance(instance)["penman"] == good["penman"]


def test_another_kind_of_model_is_refused(parser):
    with pytest.raises(AmrError, match="not an AMR parser"):
        AmrPredictor(torch.nn.Linear(1, 1), parser.predictor._dataset_reader)


def test_allennlp_predict_gives_the_same_graphs(parser, tiny_archive, awkward):
    command = [sys.executable, "-m", "allennlp", "predict", str(tiny_archive), "-"]
    command += ["--predictor-args", '{"precision": "fp32", "beam_size": 2}']
    lines = "".join(json.dumps({"sentence": text}) + "\n" for text in awkward)
    printed = subprocess.run(
        command, input=lines, capture_output=True, text=True, check=True
    ).stdout
    records = [line.partition(" ")[2] for line in printed.split("\n") if line.startswith("pred")]
    wanted = [parse.penman for parse in parser.parse(awkward, beam_size=2)]
    assert [json.loads(record)["penman"] for record in records] == wanted


def test_spacy_gives_each_sentence_its_graph(parser, tiny_archive):
    nlp = spacy.blank("en")
    config = {
        "archive": str(tiny_archive),
        "device": "cpu",
        "precision": "fp32",
        "alignments": True,
    }
    nlp.add_pipe("amr_gs", config=config)
    doc, empty, last = nlp.pipe([f"It rains. {SENTENCE}", "", "it"])
    wanted = parser.parse(["It rains.", SENTENCE], alignments=True)
    assert [each._.amr.penman for each in doc.sents] == [parse.penman for parse in wanted]
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())._.amr == doc._.amr
    assert doc[:1]._.amr is None and empty._.amr == [] and len(last._.amr) == 1
    marked = Doc(nlp.vocab, ["it", "it"], sent_starts=[True, True])
    assert [parse.text for parse in nlp(marked)._.amr] == ["it", "it"]
