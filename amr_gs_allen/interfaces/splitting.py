"""Lines of running text into sentences."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from amr_gs_allen.amr.boundaries import sentence_starts
from amr_gs_allen.amr.limits import text_refusal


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
