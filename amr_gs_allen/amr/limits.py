"""How long a sentence may be. Time and memory grow faster than its length."""

from amr_gs_allen.amr.sentence import MAX_WORDS

MAX_CHARACTERS = 20 * MAX_WORDS
MAX_TOKENS = 3 * MAX_WORDS


def text_refusal(text: str) -> str | None:
    """Why a text is too long to parse, found without tokenising it."""
    if len(text) > MAX_CHARACTERS:
        return _too_long(len(text), "characters", MAX_CHARACTERS)
    words = len(text.split())
    return _too_long(words, "words", MAX_WORDS) if words > MAX_WORDS else None


def token_refusal(tokens: int) -> str | None:
    return _too_long(tokens, "tokens", MAX_TOKENS) if tokens > MAX_TOKENS else None


def _too_long(count: int, unit: str, limit: int) -> str:
    return f"the sentence has {count:,} {unit}, and the limit is {limit:,}; split it into sentences"
