"""Tokens and POS tags for raw text, from spaCy, in the conventions of CoNLL-2000."""

import re
from collections.abc import Sequence

from amr_gs_allen.spacy_models import load_pipeline

_SPELLINGS = {
    **{"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-", "[": "-LRB-", "]": "-RRB-"},
    **{"“": "``", "”": "''", "‘": "`", "—": "--", "–": "--", "…": "..."},
}
_TAGS = {"-LRB-": "(", "-RRB-": ")", "HYPH": ":", "NFP": ":", "ADD": "NN", "AFX": "JJ"}
_INNER_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")


def corpus_spelling(word: str, tag: str) -> tuple[str, str]:
    """A token and its tag as the corpus would have them. The corpus's own are left alone."""
    if word == '"' and tag in ("``", "''"):
        return tag, tag
    return _SPELLINGS.get(word, word).replace("’", "'"), _TAGS.get(tag, tag)


class Tagger:
    def __init__(self, pipeline: str) -> None:
        self._nlp = load_pipeline(pipeline, exclude=("parser", "ner", "lemmatizer"))

    def tokenize(self, text: str) -> list[tuple[int, int]]:
        """The character span of each token. Hyphenated words stay whole, as in the corpus."""
        joins = {end for hyphen in _INNER_HYPHEN.finditer(text) for end in hyphen.span()}
        spans: list[tuple[int, int]] = []
        for token in self._nlp.make_doc(text):
            if not token.is_space:
                start = spans.pop()[0] if token.idx in joins else token.idx
                spans.append((start, token.idx + len(token)))
        return spans

    def tag(self, words: Sequence[str]) -> list[str]:
        from spacy.tokens import Doc

        # The tagger saw few curly apostrophes in training, and takes "n’t" for a pronoun.
        doc = self._nlp(Doc(self._nlp.vocab, [word.replace("’", "'") for word in words]))
        return [token.tag_ for token in doc]
