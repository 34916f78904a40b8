"""Lines far longer than a sentence."""

import random
import unicodedata
from itertools import product

import penman
import pytest

from amr_gs_allen import Parser
from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.amr.graph import Graph, Node
from amr_gs_allen.amr.notation import from_tree, to_text
from amr_gs_allen.amr.parse_options import ScoredGraph
from amr_gs_allen.amr.sentence import Sentence, Token
from amr_gs_allen.predictors.long_lines import LONGEST_WHOLE, joined, parts_of

STORY = ["The boy wants to go.", 'Zoë said "I don\'t know."', "Did Dr. Lee see the sheep?"] * 6


@pytest.fixture(scope="module")
def parser(tiny_archive):
    return Parser.load(tiny_archive, device="cpu", precision="fp32")


def sentence_of(words):
    tokens, at = [], 0
    for word in words:
        tokens.append(Token(word, at, at + len(word), word))
        at += len(word) + 1
    return Sentence(" ".join(words), tuple(tokens))


def sizes(words):
    return [len(part.tokens) for part in parts_of(sentence_of(words))]


def test_only_a_long_line_is_divided():
    words = ["It", "rains", "here", "."] * (LONGEST_WHOLE // 4)
    assert sizes(words) == [LONGEST_WHOLE]
    assert sizes([*words, "So"]) == [4] * (LONGEST_WHOLE // 4) + [1]


def test_a_long_sentence_is_halved_at_its_strongest_pause():
    words = ["word"] * 140
    assert sizes(words) == [70, 70]
    words[3] = ";"
    words[64] = ","
    assert sizes(words) == [65, 75]
    words[49] = ";"
    assert sizes(words) == [50, 90]


@pytest.mark.parametrize("seed", range(10))
def test_every_token_is_in_one_part(seed):
    rng = random.Random(seed)
    kinds = ["word", "Word", ".", ",", '"', "?", "🎉", "<b>", "\u200b", "&amp;"]
    sentence = sentence_of(rng.choices(kinds, [rng.random() ** 6 for _ in kinds], k=900))
    parts = parts_of(sentence)
    assert tuple(token for part in parts for token in part.tokens) == sentence.tokens
    assert all(0 < len(part.tokens) <= LONGEST_WHOLE for part in parts)


def test_the_best_combinations_are_those_of_brute_force():
    rng = random.Random(0)
    parts = [sentence_of(["a"] * size) for size in (2, 5, 3)]
    found = [[ScoredGraph(Graph((Node(c),)), -rng.random()) for c in "abc"] for _ in parts]
    every = sorted(
        (
            0.2 * x.score + 0.5 * y.score + 0.3 * z.score,
            x.graph.nodes + y.graph.nodes + z.graph.nodes,
        )
        for x, y, z in product(*found)
    )[:-6:-1]
    best = joined(parts, found, 5)
    assert [each.score for each in best] == pytest.approx([score for score, _ in every])
    assert [each.graph.nodes[1:] for each in best] == [nodes for _, nodes in every]


def test_a_list_of_sentences_is_not_nested():
    texts = [
        "(m / multi-sentence :snt2 (b / b :ARG0 (a / a)) :snt1 a)",
        "(m / multi-sentence :snt1 (c / c) :mod (d / d))",
    ]
    found = [[ScoredGraph(from_tree(parse_tree(text)), 0.0)] for text in texts]
    (best,) = joined([sentence_of(["a"])] * 2, found, 1)
    assert " ".join(to_text(best.graph).split()) == (
        "(m / multi-sentence :snt1 (a2 / a) :snt2 (b2 / b :ARG0 a2)"
        " :snt3 (m2 / multi-sentence :snt1 (c2 / c) :mod (d2 / d)))"
    )


def test_a_long_line_has_all_that_its_sentences_have(parser):
    line = " ".join(STORY)
    options = {"alignments": True, "confidence": True, "beam_size": 3}
    before, whole, after = parser.parse(["it", line, "it"], n_best=3, **options)
    wanted, offset = [], 0
    for parse in parser.parse(STORY, n_best=3, **options):
        wanted += [(n.label, n.span and n.span[0] + offset) for n in parse.nodes]
        offset += len(parse.text) + 1
    assert before.penman == after.penman and whole.text == line
    assert [(n.label, n.span and n.span[0]) for n in whole.nodes[1:]] == wanted
    assert [role for _, role, _ in whole.graph.edges(source=whole.graph.top)] == [
        f":snt{number + 1}" for number in range(len(STORY))
    ]
    assert all(0 <= part.confidence <= 1 for part in (*whole.nodes, *whole.edges))
    assert penman.encode(whole.graph, indent=4) == whole.penman
    assert len({each.penman for each in whole.n_best}) == 3


def test_typography_does_not_move_the_cuts(parser):
    plain = " ".join(STORY)
    curly = plain.replace(' "', "\xa0“").replace('"', "”").replace("? ", "?\u200b ")
    one, other = parser.parse([plain, "\ufeff" + unicodedata.normalize("NFD", curly)], beam_size=1)
    assert one.penman == other.penman
