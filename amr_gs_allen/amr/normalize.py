"""Text as people write it, reduced to what the parser reads, with the way back to the original."""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

# A bare <word> is markup only if HTML or JATS has it, so that List<String> stays text.
_TAGS = (
    "a|abbr|b|blockquote|body|bold|br|cite|code|div|em|ext-link|font|h[1-6]|head|hr|html|i|italic"
    "|li|mark|ol|p|pre|sc|script|sec-title|small|span|strong|style|sub|sup|table|td|th|title|tr|tt"
    "|u|ul|underline|xref"
)
_NAME = r"[a-z][\w:-]{0,30}"
_ATTRIBUTE = rf"""\s+{_NAME}=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_MARKUP = re.compile(
    rf"</{_NAME}>|<(?:{_TAGS}) ?/?>|<{_NAME}(?:{_ATTRIBUTE})+ ?/?>"
    r"|&(?:amp|lt|gt|quot|apos|nbsp|#\d{2,6}|#x[0-9a-f]{2,5});",
    re.IGNORECASE,
)
_CLUSTER = regex.compile(r"\X")
_PLAIN = {
    **dict.fromkeys("‘’‚‛ʼ´", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―", "--"),
    "…": "...",
}


@dataclass(frozen=True, slots=True)
class Normalized:
    """Character `i` of `text` came from `original[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def normalize(original: str) -> Normalized:
    """NFC text with plain quotes, dashes and spaces, no invisible characters and no markup."""
    text = original
    starts: Sequence[int] = range(len(text))
    ends: Sequence[int] = range(1, len(text) + 1)
    if not (text.isascii() and text.isprintable()):
        plain = [_plain(character) for character in text]
        text = "".join(plain)
        starts = [index for index, part in enumerate(plain) for _ in part]
        ends = [index + 1 for index in starts]
    result = Normalized(text, starts, ends)
    if "<" in text or "&" in text:
        tags = [(tag.start(), tag.end(), _unmarked(tag[0])) for tag in _MARKUP.finditer(text)]
        result = _replaced(result, tags)
    if not unicodedata.is_normalized("NFC", result.text):
        clusters = _CLUSTER.finditer(result.text)
        composed = [(c.start(), c.end(), unicodedata.normalize("NFC", c[0])) for c in clusters]
        result = _replaced(result, composed)
    return result


def fingerprint(text: str) -> str:
    """Equal for sentences that differ only in case, spacing, punctuation and markup."""
    folded = unicodedata.normalize("NFKC", normalize(text).text).casefold()
    return "".join(filter(str.isalnum, folded))


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character.isspace():
        return " "
    if not character.isprintable() or "\ufe00" <= character <= "\ufe0f":
        return ""
    if "\ufb00" <= character <= "\ufb06" or "\uff01" <= character <= "\uff5e":
        return unicodedata.normalize("NFKC", character)  # ligatures and full-width forms
    return _PLAIN.get(character, character)


def _unmarked(markup: str) -> str:
    return " " if markup[0] == "<" else "".join(map(_plain, html.unescape(markup.lower())))


def _replaced(source: Normalized, edits: Sequence[tuple[int, int, str]]) -> Normalized:
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for start, end, replacement in edits:
        if replacement != source.text[start:end]:
            parts += source.text[done:start], replacement
            starts += [*source.starts[done:start], *[source.starts[start]] * len(replacement)]
            ends += [*source.ends[done:start], *[source.ends[end - 1]] * len(replacement)]
            done = end
    return Normalized(
        "".join(parts) + source.text[done:],
        [*starts, *source.starts[done:]],
        [*ends, *source.ends[done:]],
    )
