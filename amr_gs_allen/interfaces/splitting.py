"""Running text into sentences, with spaCy's rules, which need no download."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from amr_gs_allen.amr.limits import text_refusal

_LONG_WORD = re.compile(r"\S{60,}(?=\S{8})")
_SPACE = re.compile(r"\s")
_CLOSERS = re.compile(r"""[\s"'”’»)\]]*$""")


def split_lines(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Each sentence, and the line that it starts on. Lines are joined until a blank one."""
    held: list[tuple[int, str]] = []  # the lines of the sentence that has not ended yet
    for number, line in lines:
        if content := line.strip():
            held.append((number, content))
            *finished, held = _sentences(held)
            yield from map(_joined, finished)
        if held and (not content or text_refusal(_joined(held)[1])):
            yield _joined(held)
            held = []
    if held:
        yield _joined(held)


def sentence_starts(text: str) -> list[int]:
    """The offsets at which sentences start, the first one included."""
    nlp = _pipeline()
    # spaCy's time grows with the square of a word's length, and it knows only ASCII's spaces.
    masked = _LONG_WORD.sub(lambda word: "x" * len(word[0]), _SPACE.sub(" ", text))
    with nlp.memory_zone():
        doc = nlp.get_pipe("sentencizer")(nlp.tokenizer(masked))
        found = [sentence.start_char for sentence in doc.sents]
    starts = [0]
    for start in found[1:]:
        while start < len(text) and masked[start] == " ":
            start += 1
        if start == len(text):
            break
        # spaCy leaves an opening quote or bracket with the sentence before.
        opening = masked.rfind(" ", starts[-1], start) + 1
        before = _CLOSERS.sub("", masked[max(opening - 20, 0) : opening])
        goes_on = masked[start].islower() and (before[-1:] in "?!" or before.endswith(".."))
        if (
            opening > starts[-1]
            and not goes_on
            and not any(map(str.isalnum, masked[opening:start]))
        ):
            starts.append(opening)
    return starts


def _sentences(pieces: list[tuple[int, str]]) -> list[list[tuple[int, str]]]:
    """Cut numbered pieces of text into sentences, each of them again numbered pieces."""
    text = " ".join(piece for _, piece in pieces)
    offsets = [0, *accumulate(len(piece) + 1 for _, piece in pieces)]
    sentences = []
    for start, end in pairwise([*sentence_starts(text), len(text)]):
        first, last = bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1) - 1
        sentences.append(
            [
                (pieces[i][0], text[max(start, offsets[i]) : min(end, offsets[i + 1])].strip())
                for i in range(first, last + 1)
            ]
        )
    return sentences


def _joined(pieces: list[tuple[int, str]]) -> tuple[int, str]:
    return pieces[0][0], " ".join(piece for _, piece in pieces)


@cache
def _pipeline() -> Any:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return nlp
