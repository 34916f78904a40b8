"""Where sentences start, by spaCy's rules, which need no download."""

import re
import threading
from typing import Any

_LONG_WORD = re.compile(r"\S{60,}(?=\S{8})")
_SPACE = re.compile(r"\s")
_CLOSERS = re.compile(r"""[\s"'”’»)\]]*$""")
_OWN = threading.local()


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


def _pipeline() -> Any:
    """One for each thread, since leaving a memory zone frees the words that another is reading."""
    if not hasattr(_OWN, "nlp"):
        import spacy

        nlp = spacy.blank("en")
        nlp.add_pipe("sentencizer")
        _OWN.nlp = nlp
    return _OWN.nlp
