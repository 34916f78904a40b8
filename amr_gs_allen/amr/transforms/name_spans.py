"""Spans that may be names, and, for training, the spans where a graph's names stand."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from amr_gs_allen.amr.sentence import Token
from amr_gs_allen.amr.transforms.mentions import DOUBTFUL, USUAL, Category, Mention

Span = tuple[int, int]

LONGEST_NAME = 12  # tokens
# spaCy's tags and CoreNLP's.
_NOT_NAMES = frozenset(
    """CARDINAL DATE DURATION MONEY NUMBER ORDINAL PERCENT QUANTITY SET TIME TITLE URL EMAIL
    CAUSE_OF_DEATH CRIMINAL_CHARGE IDEOLOGY""".split()
)
_PLURAL_ACRONYM = re.compile(r"\w*[A-Z]{2}s")
_NATIONAL = frozenset({"NORP", "NATIONALITY", "MISC", "GPE", "COUNTRY"})


def entity_type(token: Token) -> str:
    return "" if token.entity in _NOT_NAMES else token.entity


def name_mentions(tokens: Sequence[Token]) -> list[Mention]:
    """Words that look like names, hyphenated or in a row, and the annotator's entities."""
    shapes = [_shape(token.text) for token in tokens]
    found: dict[Span, tuple[str, float]] = {}
    marked = [i for i, shape in enumerate(shapes) if shape[0] in "AM" and not tokens[i].placeholder]
    for at in marked:
        where = "first" if at == 0 else "tagged" if entity_type(tokens[at]) else ""
        found[at, at + 1] = f"{shapes[at]} {where}", DOUBTFUL
        for start, end in ((at, at + 3), (at - 2, at + 1), (at, at + 5)):
            chain = shapes[start:end] if start >= 0 and end <= len(shapes) else []
            if chain and set(chain[1::2]) == {"-"} and all(map(str.isalnum, chain[::2])):
                found[start, end] = "".join(chain), DOUBTFUL
    for _, run in groupby(enumerate(marked), lambda pair: pair[1] - pair[0]):
        if len(places := [at for _, at in run]) > 1:
            form = "capitals" if all(shapes[at] == "Aa" for at in places) else "mixed"
            found[places[0], places[-1] + 1] = f"{form} {places[0] == 0}", DOUBTFUL
    tagged = [at for at, token in enumerate(tokens) if token.entity and entity_type(token)]
    for (tag, _), run in groupby(enumerate(tagged), lambda p: (tokens[p[1]].entity, p[1] - p[0])):
        places = [at for _, at in run]
        start, end = places[0] + (tokens[places[0]].text.lower() == "the"), places[-1] + 1
        end -= tokens[end - 1].text in ("'s", "'")
        if start < end and squeeze(tokens[start].text):
            clean = all(map(str.isalnum, shapes[start:end]))
            pattern, _ = found.get((start, end), (f"entity {clean}", 0))
            found[start, end] = f"{pattern} {tag}", USUAL if clean else DOUBTFUL
    return [
        Mention(start, end, Category.NAME, pattern, prior)
        for (start, end), (pattern, prior) in found.items()
        if end - start <= LONGEST_NAME
    ]


def is_fragment(mention: Mention, words: Sequence[str]) -> bool:
    """Whether a hyphen ties the span to more of a name, as in `C - Raf`, `Raf - 1` or `Cos - 7`."""
    start, end = mention[:2]
    before = _shape(words[start - 2]) if start > 1 and words[start - 1] == "-" else ""
    after = _shape(words[end + 1]) if end + 1 < len(words) and words[end] == "-" else ""
    if mention.category is Category.NAME:
        return before == "A" or after == "0"
    return before[:1] in ("A", "M") and words[start].isdigit()


def written_words(tokens: Sequence[Token]) -> list[str]:
    """A span's words as a name has them: `IL - 6` is one word, as are tokens that touch."""
    words: list[str] = []
    for at, token in enumerate(tokens):
        before = tokens[at - 1]
        if at and (before.end == token.start or "-" in (before.text, token.text)):
            words[-1] += token.text
        else:
            words.append(token.text)
    return [word[:-1] if _PLURAL_ACRONYM.fullmatch(word) else word for word in words]


def align_names(names: Sequence[Sequence[str]], tokens: Sequence[Token]) -> list[list[Span]]:
    """For each name, given as words, every span that spells it or else one that resembles it."""
    if not names:
        return []
    pieces = [squeeze(token.text) for token in tokens]
    offsets = [0, *accumulate(map(len, pieces))]
    starts = {offsets[at]: at for at, piece in enumerate(pieces) if piece}
    ends = {offsets[at + 1]: at + 1 for at, piece in enumerate(pieces) if piece}
    text = "".join(pieces)
    spans = [list(_occurrences(squeeze("".join(name)), text, starts, ends)) for name in names]
    if missing := {tuple(name) for name, found in zip(names, spans, strict=True) if not found}:
        taken = {at for found in spans for span in found for at in range(*span)}
        free = [m for m in name_mentions(tokens) if taken.isdisjoint(range(m.start, m.end))]
        for name, found in zip(names, spans, strict=True):
            if not found:
                found += _resembling(name, free, tokens, only_name=len(missing) == 1)
    return spans


@lru_cache(maxsize=1 << 16)
def squeeze(word: str) -> str:
    """Letters and digits, with no case or accents, and Greek spelled out: `TGF-β` is `tgfbeta`."""
    kept = filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold())
    return "".join(
        unicodedata.name(letter).split()[-1].lower() if "α" <= letter <= "ω" else letter
        for letter in kept
    )


def _occurrences(
    name: str, text: str, starts: dict[int, int], ends: dict[int, int]
) -> Iterator[Span]:
    at = text.find(name) if name else -1
    while at >= 0:
        stop = at + len(name)
        if stop not in ends and text[stop : stop + 1] == "s":
            stop += 1
        if at in starts and stop in ends and ends[stop] - starts[at] <= LONGEST_NAME:
            yield starts[at], ends[stop]
        at = text.find(name, at + 1)


def _resembling(
    name: Sequence[str], free: Sequence[Mention], tokens: Sequence[Token], only_name: bool
) -> list[Span]:
    """A span with the name's stem or initials, or the one nationality that nothing else claims."""
    letters = squeeze("".join(name))
    initials = squeeze("".join(word[0] for word in name if word[:1].isupper()))
    for start, end, *_ in free:
        span = "".join([squeeze(token.text) for token in tokens[start:end]])
        shared = len(os.path.commonprefix([span, letters]))
        near = shared >= max(3, max(len(span), len(letters)) - 4) and (span + letters).isalpha()
        if near or (len(span) > 1 and span == initials):
            return [(start, end)]
    national = [
        (start, end)
        for start, end, _, pattern, *_ in free
        if pattern.rpartition(" ")[2] in _NATIONAL and tokens[start].text.istitle()
    ]
    return national if only_name and len(national) == 1 and letters.isalpha() else []


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> str:
    """`A` opens a capitalised shape, and `M` one that mixes cases, or letters and digits."""
    if not word.isalnum():
        return "A1" if re.fullmatch(r"(?:[A-Z]\.){2,}", word) else "-" if word == "-" else "."
    if word.isdigit():
        return "0"
    if not word.isalpha():
        ends = ("0" if c.isdigit() else "A" if c.isupper() else "a" for c in (word[0], word[-1]))
        return "M0" + "".join(ends)
    if word.isupper():
        return "A" * min(len(word), 3)
    if word.istitle():
        return "Aa"
    if word == word.lower():
        return "a" if len(word) <= 3 else "aa"
    return "MA" if word[0].isupper() else "Ma"
