"""Draw distinct sentences from the templates, in fixed shares of each kind of text."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from amr_gs_allen.data.synthetic.grammar import Grammar, Template, load_grammar, to_text
from amr_gs_allen.data.synthetic.shorthand import to_penman

#: The sections that hold whole sentences, and the share of the output that each makes.
SHARES = {"dialogue": 0.5, "assistant": 0.3, "question": 0.1, "statement": 0.1}

_JOINED_TURNS = 0.15
_LONGEST_JOINED_TURN = 28
_UNCONTRACTED = 0.15
_CONTRACTIONS = {"'m ": " am ", "'re ": " are ", "'ll ": " will ", "'ve ": " have "}


def generate(count: int, seed: int) -> Iterator[tuple[str, str]]:
    """Yield `count` distinct sentences, each with its AMR 3.0 graph as one line of PENMAN.

    The same seed gives the same pairs, and a smaller count gives the first of them. Templates take
    turns, so all are used early; in a long run those with many wordings appear most.
    """
    grammar, random = load_grammar(), Random(seed)
    decks = {kind: _deal(grammar.sections[kind], random) for kind in SHARES}
    seen: set[str] = set()
    for _ in range(count):
        (kind,) = random.choices(list(SHARES), list(SHARES.values()))
        for template in decks[kind]:
            templates = [template]
            if kind == "dialogue" and random.random() < _JOINED_TURNS:
                templates.append(random.choice(grammar.sections[kind]))
            text, graph = realise(grammar, templates, random, spoken=kind == "assistant")
            if text not in seen and (len(templates) == 1 or text.count(" ") < _LONGEST_JOINED_TURN):
                seen.add(text)
                yield text, graph
                break


def realise(
    grammar: Grammar, templates: Sequence[Template], random: Random, spoken: bool = False
) -> tuple[str, str]:
    """One text and graph for the templates in a row. Speech has no capitals or punctuation."""
    phrases = [grammar.draw(template, random, spoken) for template in templates]
    text = " ".join(map(to_text, phrases))
    if random.random() < _UNCONTRACTED:
        for short, long in _CONTRACTIONS.items():
            text = text.replace(short, long)
    if spoken:
        text = re.sub(r"[,?!]", "", text.lower())
    return text, to_penman(phrases, grammar.macros, lower=spoken)


def _deal(templates: Sequence[Template], random: Random) -> Iterator[Template]:
    while True:
        yield from random.sample(templates, len(templates))
