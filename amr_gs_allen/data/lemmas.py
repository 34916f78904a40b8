"""Lemmas by look-up, spelled as AMR spells its concepts."""

import gzip
import json
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_FORMS = {
    "i": "me my mine myself",
    "you": "your yours yourself yourselves",
    "he": "him his himself",
    "she": "her hers herself",
    "it": "its itself",
    "we": "us our ours ourselves",
    "they": "them their theirs themselves",
    "do": "does",
    "good": "better best",
    "bad": "worse worst",
    "person": "people",
    "life": "lives",
    "thief": "thieves",
    "shelf": "shelves",
    "calf": "calves",
    "half": "halves",
}
# Words that only look inflected, or that AMR keeps as they are.
_UNINFLECTED = """as more most less least further data media cola ground evening ceiling clothes
    bit pants goods always perhaps towards sometimes afterwards besides whereas""".split()
AMR_LEMMAS = {form: lemma for lemma, forms in _FORMS.items() for form in forms.split()} | {
    word: word for word in _UNINFLECTED
}
_COMPARATIVE_NOUNS = frozenset("lower elder longer greatest latest fuller smaller".split())
_ENDINGS = (
    ("ies", "y"),
    ("ied", "y"),
    ("s", ""),
    ("es", ""),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
)
_LONGEST_WORD = 40


def lemma_of(word: str) -> str:
    return _lemma(word) if len(word) <= _LONGEST_WORD else word.lower()


def is_common_word(word: str) -> bool:
    """Whether WordNet has this lower-case word as a noun, verb, adjective or adverb."""
    return any(word in words for words in _index().values())


@lru_cache(maxsize=1 << 16)
def _lemma(word: str) -> str:
    lower = word.lower()
    if word in ("US", "IT") or len(word) == 1 or not lower.isalpha():
        return lower
    if lower in AMR_LEMMAS:
        return AMR_LEMMAS[lower]
    lemma = _lookup().get(lower)
    if lemma is None:
        return _guess(lower)
    if not lemma.isalpha():  # the table has "first" as a form of "1"
        return lower
    if lower.endswith(("er", "est", "ics", "ss")) and lower in _index()["noun"]:
        return lemma if lower in _COMPARATIVE_NOUNS else lower  # "number" is not more "numb"
    return lemma.lower()


def _guess(word: str) -> str:
    """For a word that the table lacks, such as "kinases" or "upregulated"."""
    if len(word) < 5 or not word.endswith(("s", "ed", "ing")) or word in _index()["noun"]:
        return word
    if word.endswith(("ss", "us", "is", "thing")) or word == "during":
        return word
    stems = [word[: -len(old)] + new for old, new in _ENDINGS if word.endswith(old)]
    for stem in stems:
        if stem in _index()["verb"] or (word[-1] == "s" and stem in _index()["noun"]):
            return stem
    if is_common_word(word):
        return word
    if word[-1] == "s" or stems[0].endswith(("ate", "ize", "ise", "y")):
        return stems[0]
    return stems[-1] if word.endswith("ed") else word


@lru_cache(maxsize=1)
def _lookup() -> dict[str, str]:
    return _table("en_lemma_lookup")


@lru_cache(maxsize=1)
def _index() -> dict[str, frozenset[str]]:
    return {tag: frozenset(words) for tag, words in _table("en_lemma_index").items()}


def _table(name: str) -> Any:
    package = find_spec("spacy_lookups_data")  # not imported: that would pull in setuptools
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'spacy_lookups_data'")
    path = Path(package.origin).parent / "data" / f"{name}.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))
