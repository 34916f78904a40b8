from random import Random

import penman
import pytest
from allennlp.common.checks import ConfigurationError

from amr_gs_allen.amr.graph import is_writable
from amr_gs_allen.amr.notation import from_tree, to_text
from amr_gs_allen.amr.sentence import Example
from amr_gs_allen.amr.transforms.names import find_names
from amr_gs_allen.data.annotators import LookupAnnotator
from amr_gs_allen.data.augmentation import names, surface, values
from amr_gs_allen.data.copying.base import LemmaChannel, TokenChannel
from amr_gs_allen.data.copying.spans import NumberChannel


def sentence(text):
    return LookupAnnotator().annotate([text])[0]


def example(text, graph):
    return Example(sentence(text), from_tree(penman.parse(graph)))


@pytest.mark.parametrize(
    ("augmenter", "text", "graph"),
    [
        (values.SwapNumbers, "Thirty-one cats", "(c / cat :quant 31)"),
        (values.SwapNumbers, "It is $2.5 million.", "(m / monetary-quantity :quant 2500000)"),
        (values.SwapNumbers, "1,200 or 3.25", "(o / or :op1 1200 :op2 3.25)"),
        (values.SwapNumbers, "up 45%", "(p / percentage-entity :value 45)"),
        (values.SwapNumbers, "the third", "(o / ordinal-entity :value 3)"),
        (values.SwapDates, "Feb. 29th, 2012", "(d / date-entity :year 2012 :month 2 :day 29)"),
        (values.SwapDates, "2012-02-29", "(d / date-entity :year 2012 :month 2 :day 29)"),
        (values.SwapDates, "on Monday", "(d / date-entity :weekday (m / monday))"),
        (values.SwapTimes, "at five thirty pm", '(d / date-entity :time "17:30")'),
        (values.SwapTimes, "at 4 a.m. sharp", '(d / date-entity :time "4:00")'),
        (values.SwapTimes, "at 10:30", '(d / date-entity :time "10:30")'),
        (values.SwapAddresses, "See www.Example.org.", '(u / url-entity :value "www.Example.org")'),
    ],
)
def test_new_values_can_be_read_from_the_new_text(augmenter, text, graph):
    original, rng = example(text, graph), Random(0)
    variants = list(filter(None, (augmenter(1.0)(original, rng) for _ in range(200))))
    assert len({new_text for new_text, _ in variants}) >= 6
    for new_text, new_graph in variants:
        channels = (LemmaChannel(), TokenChannel(), NumberChannel())
        copies = {node for channel in channels for node in channel.candidates(sentence(new_text))}
        assert new_graph.edges == original.graph.edges
        assert set(new_graph.nodes[1:]) <= copies, new_text


@pytest.mark.parametrize(
    ("augmenter", "text", "graph"),
    [
        (values.SwapNumbers, "5 cats and 5 dogs", "(c / cat :quant 5)"),
        (values.SwapNumbers, "a thousand cats", "(c / cat :quant 1000)"),
        (values.SwapNumbers, "one cat", "(c / cat :quant 1)"),
        (values.SwapTimes, "at six in the evening", '(d / date-entity :time "18:00")'),
    ],
)
def test_unclear_values_are_left(augmenter, text, graph):
    assert augmenter(1.0)(example(text, graph), Random(0)) is None


def person(name, text="{} sleeps."):
    ops = " ".join(f':op{n} "{word}"' for n, word in enumerate(name.split(), 1))
    graph = f'(s / sleep-01 :ARG0 (p / person :wiki "Q1" :name (n / name {ops})))'
    return example(text.format(name), graph)


def test_names_change_in_both_places():
    people = "Ann,Bob Lee,Carla,Dev Rao,Eve,Femi,Gus van Dijk,Hana".split(",")
    augmenter, rng = names.SwapNames(1.0, invented=0.5), Random(0)
    augmenter.fit([person(name) for name in people])
    seen = set()
    for _ in range(200):
        if variant := augmenter(person("Mary Shaw", "{0} sleeps, {0}."), rng):
            text, graph = variant
            (name,) = find_names(from_tree(penman.parse(to_text(graph))))
            spelling = " ".join(name.words(from_tree(penman.parse(to_text(graph)))))
            assert text == f"{spelling} sleeps, {spelling}."
            assert ":wiki -" in to_text(graph) and all(map(is_writable, graph.nodes))
            seen.add(spelling)
    assert seen > set(people) and not all(map(str.isascii, seen))


def test_bare_text_recases_only_what_was_copied():
    graph = """(m / meet-03 :ARG0 (p / person :name (n / name :op1 "Ann"))
        :ARG1 (c / country :name (n2 / name :op1 "China")) :polarity (a / amr-unknown))"""
    augmenter = surface.BareText(0.0, request_probability=1.0)
    text, new = augmenter(example("So, Ann met the Chinese?", graph), Random(0))
    assert text == "so ann met the chinese"
    assert {"ann", "China"} <= {node.label for node in new.nodes}
    assert augmenter(person("Ann"), Random(0)) is None


def test_case_and_punctuation():
    assert surface.Uppercase(1.0)(person("Zoë"), Random(0))[0] == "ZOË SLEEPS."
    assert surface.Lowercase(1.0)(person("Zoë"), Random(0))[0] == "zoë sleeps."
    assert surface.DropPunctuation(1.0)(person("Ann"), Random(0))[0] == "Ann sleeps"
    assert surface.DropPunctuation(1.0)(person("Wham!", "Hear {}"), Random(0)) is None


def test_probability():
    assert surface.Lowercase(0.0)(person("Ann"), Random(0)) is None
    with pytest.raises(ConfigurationError, match="from 0 to 1"):
        surface.Lowercase(30)
