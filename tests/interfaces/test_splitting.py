import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amr_gs_allen.interfaces.sources import Source
from amr_gs_allen.interfaces.splitting import split_lines


def split(text):
    return [sentence for _, sentence in split_lines(enumerate(text.split("\n"), 1))]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee paid $3.50 at 5 p.m. today.", "Was it enough?", "No!"],
        ['He said, "Go."', '"Why?" she asked.', "(Nobody knew.)", "The end"],
        ["“Stop!” he cried.", "“Never.”"],
        ["it rains.", "we stay in."],
        ["See http://example.org/a.b?c=d now.", "Then call std::sort."],
    ],
)
@pytest.mark.parametrize("gap", [" ", "  ", "\n", "\xa0"])
def test_sentences_are_found(sentences, gap):
    assert split(gap.join(sentences)) == sentences


def test_wrapped_lines_are_joined_and_ids_lead_back_to_them():
    text = "A title\n\nIt rains. We stay\n  indoors. Good.\nBye."
    assert [(item.id, item.text) for item in Source(text=text, layout="running").items()] == [
        ("1.1", "A title"),
        ("3.1", "It rains."),
        ("3.2", "We stay indoors."),
        ("4.1", "Good."),
        ("5.1", "Bye."),
    ]


def test_text_that_never_ends_is_not_held_for_ever():
    assert [len(each.split()) for each in split(("word " * 400 + "\n") * 4)] == [1200, 400]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text(st.one_of(st.sampled_from('aA .?"(\n'), st.characters(codec="utf-8")), max_size=60))
def test_no_character_is_lost_or_repeated(text):
    sentences = split(text)
    assert all(sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
