import pytest

from amr_gs_allen.amr.corpus import parse_tree
from amr_gs_allen.amr.notation import from_tree, to_tree
from amr_gs_allen.amr.sentence import Example, Sentence, Token
from amr_gs_allen.scoring.scorer import align


@pytest.fixture
def example():
    """Words are split at spaces, and `Ada|PERSON` has an entity tag."""

    def build(text, graph="(t / thing)"):
        tokens, words = [], []
        for piece in text.split():
            word, _, entity = piece.partition("|")
            start = sum(len(earlier) + 1 for earlier in words)
            tokens.append(Token(word, start, start + len(word), word.lower(), entity=entity))
            words.append(word)
        return Example(Sentence(" ".join(words), tuple(tokens)), from_tree(parse_tree(graph)))

    return build


@pytest.fixture
def differences():
    """The triples that one graph, ours or in PENMAN, has and the other lacks."""

    def compare(*graphs):
        alignment = align(*(g if isinstance(g, str) else to_tree(g) for g in graphs))
        return [*alignment.missing, *alignment.extra]

    return compare


@pytest.fixture(autouse=True)
def _no_spotlight(monkeypatch):
    monkeypatch.delenv("AMR_GS_SPOTLIGHT_URL", raising=False)
