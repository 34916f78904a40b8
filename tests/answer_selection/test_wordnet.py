import pytest

from amr_gs_allen.answer_selection.wordnet import load_wordnet
from amr_gs_allen.errors import AmrError


@pytest.mark.parametrize(
    ("question", "answer", "relation"),
    [
        ("fall", "Autumn", "synonym"),
        ("wet", "dry", "antonym"),
        ("damp", "dry", "antonym"),
        ("dry", "damp", "antonym"),
        ("killed", "murdered", "hypernym"),
        ("physicist", "Einstein", "hypernym"),
        ("murdered", "killed", "hyponym"),
        ("France", "French", "derived form"),
        ("French", "France", "derived form"),
        ("invented", "inventor", "derived form"),
        ("geese", "goose", "morphological variant"),
        ("sleep", "snore", "entailment"),
        ("snore", "sleep", "entailed by"),
        ("died", "killed", "cause"),
        ("Who", "Xqz", "question word"),
    ],
)
def test_relations(wordnet, question, answer, relation):
    assert relation in wordnet.relations(question, answer)


def test_identical_and_unrelated_words(wordnet):
    assert wordnet.relations("Xqz", "xqz") == {"identical"}
    assert wordnet.relations("is", "Is") == {"identical"}
    assert wordnet.relations("was", "is") == {"morphological variant"}
    assert wordnet.relations("piano", "river") == wordnet.relations("the", "who") == set()


def test_a_missing_wordnet_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(AmrError, match="apt install wordnet-base"):
        load_wordnet()
