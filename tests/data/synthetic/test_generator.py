import re
from collections import Counter
from random import Random

import penman
import pytest
from penman.models import amr

from amr_gs_allen.amr.numbers import spell_number, spell_ordinal
from amr_gs_allen.data.synthetic import generate
from amr_gs_allen.data.synthetic.generator import SHARES, realise
from amr_gs_allen.data.synthetic.grammar import Template, load_grammar
from amr_gs_allen.data.synthetic.values import MAKERS

FRAME = re.compile(r".+-\d\d")


@pytest.fixture(scope="module")
def examples():
    """Several draws of every template."""
    grammar, random = load_grammar(), Random(0)
    pairs = {
        realise(grammar, [template], random, spoken=kind == "assistant")
        for kind in SHARES
        for template in grammar.sections[kind]
        for _ in range(10)
    }
    return [(text, penman.decode(graph, model=amr.model)) for text, graph in sorted(pairs)]


def say(*lines, spoken=False):
    templates = [Template(*line.split(" => ")) for line in lines]
    return realise(load_grammar(), templates, Random(0), spoken)


def test_output_is_distinct_and_follows_the_seed():
    pairs = list(generate(2000, seed=1))
    assert len({text for text, _ in pairs}) == 2000
    assert list(generate(200, seed=1)) == pairs[:200]
    assert list(generate(200, seed=2)) != pairs[:200]
    speech = sum(text == text.lower() for text, _ in pairs)
    assert speech / 2000 == pytest.approx(SHARES["assistant"], abs=0.04)


def test_graphs_are_well_formed(examples):
    for text, graph in examples:
        assert not amr.model.errors(graph), text
        assert len(set(graph.triples)) == len(graph.triples), text
        roles = Counter((source, role) for source, role, _ in graph.triples)
        for (_, role), count in roles.items():
            assert count == 1 or not re.match(r":(ARG|op|snt|mode|name|polarity)", role), text


def test_no_template_syntax_is_left_in_the_text(examples):
    for text, _ in examples:
        assert not re.search(r"[][{}<>|#\0]|  |^ | $", text), text


def test_addresses_and_people_are_copied_from_the_text(examples):
    for text, graph in examples:
        concepts = {variable: concept for variable, _, concept in graph.instances()}
        people = {
            name for owner, _, name in graph.edges(role=":name") if concepts[owner] == "person"
        }
        for source, role, value in graph.attributes():
            if value.startswith('"') and (source in people or role == ":value"):
                assert value.strip('"') in text


def test_frames_and_core_roles_are_in_propbank(examples, corpora):
    lines = (corpora / "lexicon/propbank-amr-frames-arg-descr.txt").read_text("utf-8").splitlines()
    frames = {line.split()[0]: re.findall(r"(ARG\d):", line) for line in lines if line.strip()}
    for text, graph in examples:
        concepts = {variable: concept for variable, _, concept in graph.instances()}
        assert {c for c in concepts.values() if FRAME.fullmatch(c)} <= frames.keys(), text
        for source, role, _ in graph.triples:
            if role.startswith(":ARG"):
                assert role[1:] in frames.get(concepts[source], []), text


def test_a_pronoun_is_one_node_and_flags_expand():
    assert say("I can't hear myself. => @can (hear-01 :0 i :1 i) :not")[1] == (
        "(p / possible-01 :ARG1 (h / hear-01 :ARG0 (i / i) :ARG1 i) :polarity -)"
    )


def test_a_compared_entity_is_the_argument_of_its_attribute():
    assert say("a [older=old-02] owl => owl :1-of (@er #1 more)") == (
        "An older owl",
        "(o / owl :ARG1-of (h / have-degree-91 :ARG2 (o2 / old-02 :ARG1 o) :ARG3 (m / more)))",
    )


def test_joined_turns_make_one_flat_multi_sentence():
    assert say("Hi. Yes. => @ms hi yes", "Bye. => bye") == (
        "Hi. Yes. Bye.",
        "(m / multi-sentence :snt1 (h / hi) :snt2 (y / yes) :snt3 (b / bye))",
    )


def test_speech_has_lower_case_names():
    assert say('Le Mans? => city :name "Le Mans"', spoken=True) == (
        "le mans",
        '(c / city :name (n / name :op1 "le" :op2 "mans"))',
    )


def test_numbers_in_words():
    assert spell_number(31) == "thirty-one"
    assert spell_number(12_405, conjunction=True) == "twelve thousand four hundred and five"
    assert [spell_ordinal(n) for n in (4, 12, 20, 31)] == [
        "fourth",
        "twelfth",
        "twentieth",
        "thirty-first",
    ]


def test_afternoon_times_are_on_the_24_hour_clock():
    random = Random(0)
    times = [MAKERS["clock"](random, False) for _ in range(500)]
    found = [(re.match(r"(\d+)(:\d\d)? ([ap])", text.lower()), graph) for text, graph in times]
    assert any(match for match, _ in found)
    for match, graph in found:
        if match:
            assert f'"{int(match[1]) + 12 * (match[3] == "p")}{match[2] or ":00"}"' in graph
