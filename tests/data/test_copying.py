import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amr_gs_allen.amr.graph import Graph, Kind, Node, is_writable, split_sense
from amr_gs_allen.amr.sentence import Example, Sentence, Token
from amr_gs_allen.data.annotators import LookupAnnotator
from amr_gs_allen.data.copying.base import CopyChannel, LemmaChannel, TokenChannel
from amr_gs_allen.data.copying.derivation import DerivationChannel, NameChannel
from amr_gs_allen.data.copying.spans import CompoundChannel, NumberChannel, PhraseChannel
from amr_gs_allen.errors import InputError


def sentence(text):
    return LookupAnnotator().annotate([text])[0]


def example(text, concepts, *strings):
    nodes = (*map(Node, concepts.split()), *(Node(label, Kind.STRING) for label in strings))
    return Example(sentence(text), Graph(nodes))


def labels(channel, text):
    return [node and node.label for node in channel.candidates(sentence(text))]


def test_the_papers_channels():
    words = sentence('Zoë ate 1,200 "')
    assert LemmaChannel().candidates(words) == [
        Node("zoë"),
        Node("eat"),
        Node("1200", Kind.SYMBOL),
        None,
    ]
    assert labels(TokenChannel(), 'Zoë "') == ["Zoë", None]
    collapsed = Sentence("Ann", (Token("PERSON_1", 0, 3, "person_1", placeholder=True),))
    assert LemmaChannel().candidates(collapsed) == [Node("PERSON_1", Kind.PLACEHOLDER)]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("It costs $2.5 million.", "2500000"),
        ("It costs $2.5m.", "2500000"),
        ("thirty-one days", "31"),
        ("5 to 6 million", "5000000"),
        ("her twenty-first birthday", "21"),
        ("on Sept. 3", "9"),
        ("on 2012-02-29", "2"),
        ("the 1990s", "1990"),
        ("at 5:30pm", "17:30"),
        ("wake me at five", "5:00"),
        ("at twenty five dollars", "25"),
        ("Ser729", "729"),
    ],
)
def test_numbers(text, value):
    kind = Kind.STRING if ":" in value else Kind.SYMBOL
    assert Node(value, kind) in NumberChannel().candidates(sentence(text))


def test_compounds():
    found = labels(CompoundChannel(), "anti-Raf-1 and ERK1/2 and Ohm's p27<sup>Kip1</sup>")
    assert {"anti-Raf-1", "Raf-1", "ERK1/2", "ERK2", "Ohm's", "p27Kip1"} <= set(found)
    assert labels(CompoundChannel(), "Jean - Paul") == labels(CompoundChannel(), "Jean-Paul")


def test_phrases():
    channel = PhraseChannel()
    channel.fit([example("", "give-up at-least downregulate")] * 2)
    assert labels(channel, "gave it up at least") == ["give-up", None, None, "at-least", None]
    assert labels(channel, "down-regulation")[0] == "downregulate"


def test_derivations_come_from_data_lexicons_and_rules(tmp_path):
    lexicon = tmp_path / "list.txt"
    lexicon.write_text("\ufeffVERBALIZE thief TO person :ARG0-of steal-01\r\n", encoding="utf-8")
    channel = DerivationChannel([str(lexicon)])
    examples = [example("the destruction", "destroy"), *[example("you must", "obligate you")] * 4]
    channel.fit(examples + [example("the teaching", "teach")] * 20)
    lexicon.unlink()
    loaded = DerivationChannel([str(lexicon)])
    loaded.load_state(json.loads(json.dumps(channel.state())))
    text = "destruction must thieves teachers quickly"
    assert labels(loaded, text) == ["destroy", "obligate", "steal", "teach", "quick"]


def test_a_file_that_is_no_lexicon(tmp_path):
    (tmp_path / "other.txt").write_text("hello\n")
    with pytest.raises(InputError, match="other.txt: neither"):
        DerivationChannel([str(tmp_path / "other.txt")]).fit([])


def test_a_second_fit_adds_names():
    channel = NameChannel()
    channel.fit([example("Chinese tea", "tea", "China")])
    channel.fit([example("Italian tea", "tea", "Italy")])
    assert labels(channel, "chinese Italians Kenyan tea") == ["China", "Italy", "Kenya", None]


PIECES = [*"-/:.' \"~(", "a", "Raf", "01", "5", " million", " at ", "pm", "ly", "un", "'s"]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=())).map("".join))
def test_every_candidate_can_be_written(text):
    words = sentence(text)
    for name in ("lemma", "token", "word", "derivation", "name", "compound", "phrase", "number"):
        nodes = CopyChannel.by_name(name)().candidates(words)
        assert len(nodes) == len(words.tokens)
        for node in filter(None, nodes):
            assert is_writable(node)
            assert not (node.is_concept and split_sense(node.label)[1])
