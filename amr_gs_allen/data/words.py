"""Cut text into words, the same way whether or not it was tokenised before."""

import re
from functools import lru_cache
from typing import Any

import regex

from amr_gs_allen.amr.normalize import normalize

Word = tuple[str, int, int]  # normalised text, start, end

EMPTY_WORD = "."  # stands in for a text that has no words
_LONGEST_WORD = 64  # longer ones are neither cached nor shown to spaCy, which is quadratic in them
_MOST_STRINGS = 100_000

_DOMAINS = "com|org|net|edu|gov|info|io|co\\.uk"
ADDRESS = regex.compile(
    r"""(?:(?:https?|ftp)://|www\.)(?:[^\s"<>()]|\([^\s"<>()]*\))*(?:[\w/=#]|\([^\s"<>()]*\))"""
    r"|\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    rf"""|(?:\w[\w-]{{0,62}}\.){{1,4}}(?:{_DOMAINS})\b(?:/(?:[^\s"<>()]*[\w/=])?)?""",
    regex.IGNORECASE,
)
_CLITIC = r"(?i:n't|'(?:s|re|ve|ll|d|m))"
_PIECE = regex.compile(
    rf"(?P<whole>(?i:{ADDRESS.pattern})|(?i:-[LR][RSC]B-)|^@[-/:]@$|^{_CLITIC}(?!\w)"
    r"|-{2,}|\.{2,}|``|''|(?<![\w.])\.\d+(?!\w))"
    r"|(?:(?<=^|[(\[=])-(?=\d))?\w+(?:[.'&]\w+|(?<=\d)(?:,\d{3}(?!\d)|:\d\d(?!\d))\w*)*(?:\.(?!\.))?"
    r"|\X"
)
_GLUED = re.compile(rf"(.+?)({_CLITIC})|([\d:.]*\d)((?i:[ap]\.?m\.?))")
_INITIAL = re.compile(r"[^\W\d]\.")
_CHUNK = re.compile(r"[^ ]+")
_SPELLINGS = {
    **dict(zip(("-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-"), "()[]{}", strict=True)),
    **{"``": '"', "''": '"', "`": "'", "@-@": "-", "@/@": "/", "@:@": ":"},
    **{"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am"},
}
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}
_NOT_CONTRACTIONS = frozenset({"id", "wed", "theses", "thoses"})


def split_words(text: str) -> list[Word]:
    """At least one word. Contractions are spelled out: "won't" and "wo n't" are "will", "not"."""
    clean = normalize(text)
    starts, ends = clean.starts, clean.ends
    words: list[Word] = []
    for chunk in _CHUNK.finditer(clean.text):
        at, content = chunk.start(), chunk[0]
        split = _cached_split if len(content) <= _LONGEST_WORD else _split
        for word, start, end in split(content):
            if word in ("not", "NOT") and words and words[-1][0].lower() in _BEFORE_NOT:
                stem, *span = words[-1]
                words[-1] = (_cased_like(stem, _BEFORE_NOT[stem.lower()]), span[0], span[1])
            words.append((word, starts[at + start], ends[at + end - 1]))
    if words and _INITIAL.fullmatch(words[-1][0]):  # "vitamin C." ends in a full stop
        word, start, end = words.pop()
        words += (word[0], start, end - 1), (".", end - 1, end)
    return words or [(EMPTY_WORD, 0, 0)]


def _split(chunk: str) -> tuple[Word, ...]:
    words: list[Word] = []
    for piece in _PIECE.finditer(chunk):
        start = piece.start()
        for part in [piece[0]] if piece["whole"] else _parts(piece[0]):
            spelling = _SPELLINGS.get(part.lower())
            if part.lower() == "nt" and start > piece.start():
                spelling = "not"
            word = part if spelling is None else _cased_like(part, spelling)
            words.append((word, start, start + len(part)))
            start += len(part)
    return tuple(words)


_cached_split = lru_cache(maxsize=1 << 16)(_split)


def _parts(word: str) -> list[str]:
    """spaCy knows abbreviations, units and contractions that have lost their apostrophe."""
    if len(word) == 1 or len(word) > _LONGEST_WORD:
        return [word]
    if glued := _GLUED.fullmatch(word):
        return [*_parts(glued[1]), glued[2]] if glued[1] else [glued[3], glued[4]]
    if word.endswith(".") and _GLUED.fullmatch(word[:-1]):
        return [*_parts(word[:-1]), "."]
    if len(_tokenizer().vocab.strings) > _MOST_STRINGS:  # spaCy never forgets a word
        _tokenizer.cache_clear()
    parts = [token.text for token in _tokenizer()(word)]
    if parts[-1].endswith(".") and parts[-1].count(".") == 1 and len(parts[-1]) > 2:
        if parts[-1] not in _tokenizer().rules:
            parts[-1:] = parts[-1][:-1], "."
    return parts


@lru_cache(maxsize=1)
def _tokenizer() -> Any:
    from spacy.lang.en import English
    from spacy.tokenizer import Tokenizer
    from spacy.util import compile_infix_regex, compile_suffix_regex
    from spacy.vocab import Vocab

    defaults = English.Defaults
    rules = {
        word: parts
        for word, parts in defaults.tokenizer_exceptions.items()
        if word[0].isalpha() and "'" not in word and word.lower() not in _NOT_CONTRACTIONS
    }
    return Tokenizer(
        Vocab(),
        rules,
        suffix_search=compile_suffix_regex(defaults.suffixes or ()).search,
        infix_finditer=compile_infix_regex([r"(?<=[a-z]{2})\.(?=[A-Z][a-z])"]).finditer,
    )


def _cased_like(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word.capitalize() if model[0].isupper() else word
