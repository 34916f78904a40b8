import json
import pickle
import unicodedata
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amr_gs_allen.amr.normalize import fingerprint
from amr_gs_allen.data import words as tokenizer
from amr_gs_allen.data.annotators import GivenAnnotator, LookupAnnotator, SpacyAnnotator
from amr_gs_allen.errors import AmrError

quick = settings(max_examples=300, deadline=None, derandomize=True, database=None)
PIECES = [*"<>/&;#'\"-.,:@ 1aI\u0301\u200b\ud800—", "<i>", "n't", "ca", "www.", "&#769;", "pm"]
any_text = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=())).map("".join)


def tokens(text):
    return LookupAnnotator().annotate([text])[0].tokens


def words(text):
    return [token.text for token in tokens(text)]


@pytest.mark.parametrize(
    ("plain", "variant"),
    [
        ("I don't, can't, won't.", "I do n't , ca n't , wo n't ."),
        ("DON'T GO", "DO N'T GO"),
        ("It's Ann's (we're sure)", "It 's Ann 's -LRB- we 're sure -RRB-"),
        ('He said "grown-ups".', "He said `` grown - ups '' ."),
        ("Take vitamin C.", "Take vitamin C ."),
        ('It\'s "Zoë" -- really...', "\ufeffIt’s\u00a0“Zo\u200be\u0308”—really…\x00\ud800"),
        ("BRAF V600E (1)", '<i>BRAF</i><sup>V600E</sup> (<xref ref-type="bibr" rid="B1">1</xref>)'),
        ("AT&T", "AT&amp;T"),
    ],
)
def test_variants_give_the_same_words(plain, variant):
    assert words(variant) == words(plain)


@pytest.mark.parametrize(
    "expected",
    [
        ["(", "http://example.org/~kim/a-b?c=1#d", ")", "."],
        ["kim.lee@example.org", ","],
        ["$", "1,200.50", "/", "day"],
        ["10:30", "pm"],
        ["O'Hara", "'s"],
        ["List", "<", "String", ">"],
        ["U.S.", "-", "led"],
    ],
)
def test_where_words_are_cut(expected):
    assert words("".join(expected)) == expected


def test_lemmas_are_spelled_like_concepts():
    text = "Me him their does number evening first better kinases upregulated children US"
    lemmas = "i he they do number evening first good kinase upregulate child us"
    assert [token.lemma for token in tokens(text)] == lemmas.split()


def test_offsets_index_the_untouched_text():
    text = "\ufeff<b>Zoe\u0308</b> can’t"
    assert [text[t.start : t.end] for t in tokens(text)] == ["Zoe\u0308", "ca", "n’t"]


@quick
@given(any_text)
def test_any_text_gives_ordered_printable_tokens(text):
    found = tokens(text)
    assert found
    assert [token.start for token in found] == sorted(token.start for token in found)
    for token in found:
        assert 0 <= token.start <= token.end <= len(text)
        assert token.text.isprintable() and token.text and " " not in token.text
        assert unicodedata.is_normalized("NFC", token.text)


@quick
@given(st.text(st.characters(max_codepoint=0x24F) | st.characters(categories=["Lo"])))
def test_decomposition_and_invisible_characters_change_nothing(text):
    variant = "\ufeff" + "\u200b".join(unicodedata.normalize("NFD", text))
    assert words(variant) == words(text)
    assert fingerprint(variant) == fingerprint(text)


@pytest.mark.parametrize("unit", ["a", "a.", "a's", "www.(", "<a b=", "1,", "\u0301"])
def test_a_huge_word_loses_nothing(unit):
    assert "".join(words(unit * 5000)) == unit.replace(" ", "") * 5000


def test_the_tokenizer_forgets_words(monkeypatch):
    tokenizer._tokenizer.cache_clear()
    limit = len(tokenizer._tokenizer().vocab.strings) + 500
    monkeypatch.setattr(tokenizer, "_MOST_STRINGS", limit)
    words(" ".join(f"unseen{number}" for number in range(1500)))
    assert len(tokenizer._tokenizer().vocab.strings) < limit + 10


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="en_core_web_sm is not installed")
def test_spacy_tags_the_same_words_and_pickles():
    annotator = SpacyAnnotator()
    text = "My sisters didn't visit Paris."
    sentence, empty = annotator.annotate([text, ""])
    assert [token.text for token in sentence.tokens] == words(text)
    assert [token.lemma for token in sentence.tokens[:2]] == ["i", "sister"]
    assert (sentence.tokens[-2].pos, sentence.tokens[-2].entity) == ("NNP", "GPE")
    assert len(empty.tokens) == 1
    assert pickle.loads(pickle.dumps(annotator)).annotate([text]) == [sentence]


FIELDS = {
    "tokens": ["Ann", "-LRB-", "runs"],
    "lemmas": ["Ann", "-lrb-", "run"],
    "pos_tags": ["NNP", "-LRB-", "VBZ"],
    "ner_tags": ["PERSON", "O", "O"],
}


def test_given_takes_lists_or_json():
    as_json = {key: json.dumps(value) for key, value in FIELDS.items()}
    first, second = GivenAnnotator().annotate(["Ann (runs"] * 2, [FIELDS, as_json])
    assert first == second
    assert [(t.start, t.end, t.lemma, t.entity) for t in first.tokens] == [
        (0, 3, "ann", "PERSON"),
        (3, 3, "-lrb-", ""),
        (5, 9, "run", ""),
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (None, "needs the field 'tokens'"),
        ([FIELDS | {"lemmas": "Ann run"}], "'lemmas' .* not a JSON list"),
        ([FIELDS | {"pos_tags": [1, 2, 3]}], "'pos_tags' .* not a JSON list"),
        ([FIELDS | {"ner_tags": ["O"]}], "differ in length"),
    ],
)
def test_given_says_what_is_wrong(fields, message):
    with pytest.raises(AmrError, match=message):
        GivenAnnotator().annotate(["Ann (runs"], fields)
