"""Template files, and the text side of a template.

A line ``## name`` opens a section, and ``<name>`` in a template draws one of that section's lines.
A line is either ``text => graph`` (see `shorthand`) or a list, ``text=graph | text | ...``. An item
without a graph takes the one given as ``## name => graph``, with its text for ``*``; by default
the text itself is the concept. ``@name => graph`` defines a macro. In the text:

======================  =========================================================================
``{can|could}``         wordings with the same graph
``[big|old=old-02]``    a list whose chosen graph is ``#1`` (then ``#2``, ...) on the graph side
``<city>``, ``<city2>`` two different fillers of one section, or of a maker in `values`
``go/went/going/goes``  forms of a word, chosen by ``<slot.past>`` and the others in `FORMS`
``<thing.pl>``          the regular plural
======================  =========================================================================

"a" becomes "an" where it should, and a sentence gets its capital letter.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random

from amr_gs_allen.data.synthetic.shorthand import Phrase
from amr_gs_allen.data.synthetic.values import MAKERS

FORMS = {"": 0, "past": 1, "obj": 1, "adj": 1, "ing": 2, "poss": 2, "s": 3}

_WORDINGS = re.compile(r"\{([^{}]*)\}")
_LIST = re.compile(r"\[([^\]]*)\]")
_SLOT = re.compile(r"<([a-z-]+\d?)(?:\.([a-z]+))?>")
_SLOT_OR_FORMS = re.compile(_SLOT.pattern + r"|[^\s<>/]+(?:/[^\s<>/]+)+")
_SENTENCE_START = re.compile(r"(^|[.!?] )(?=[a-z<])")
_A_BEFORE_VOWEL = re.compile(
    r"\b([Aa]) (?!one|eu|Eu|uni|use|Uk)(?=[aeiouAEIO8]|hour|honest|1[18]\b)"
)


@dataclass(frozen=True)
class Template:
    text: str
    graph: str


@dataclass(frozen=True)
class Grammar:
    sections: Mapping[str, Sequence[Template]]
    macros: Mapping[str, str]

    def draw(self, template: Template, random: Random, spoken: bool = False) -> Phrase:
        """Make each of the template's choices. `spoken` has numbers written as words."""
        text, graph = template.text, f"({template.graph})"
        while _WORDINGS.search(text):
            text = _WORDINGS.sub(lambda match: random.choice(match[1].split("|")), text)
        for number, match in enumerate(list(_LIST.finditer(text)), 1):
            item = _item(random.choice(match[1].split("|")), "*")
            text = text.replace(match[0], item.text, 1)
            graph = re.sub(rf"(?<=[(/])#{number}", item.graph, graph)
            graph = graph.replace(f"#{number}", f"({item.graph})")
        fillers: dict[str, Phrase] = {}
        for slot, _ in _SLOT.findall(text):
            if slot not in fillers:
                filler = self._fill(slot, random, spoken)
                if filler in fillers.values():
                    filler = self._fill(slot, random, spoken)
                fillers[slot] = filler
        return Phrase(text, graph[1:-1], fillers)

    def _fill(self, slot: str, random: Random, spoken: bool) -> Phrase:
        name = slot.rstrip("0123456789")
        if name in MAKERS:
            return Phrase(*MAKERS[name](random, spoken))
        return self.draw(random.choice(self.sections[name]), random, spoken)


@cache
def load_grammar() -> Grammar:
    """The templates that come with the package."""
    sections: dict[str, list[Template]] = defaultdict(list)
    macros = {}
    folder = files("amr_gs_allen.data.synthetic") / "templates"
    for file in sorted(folder.iterdir(), key=lambda entry: entry.name):
        name, default = "", ""
        for line in file.read_text(encoding="utf-8").splitlines():
            left, arrow, right = line.partition(" => ")
            if line.startswith("## "):
                name, default = left[3:], right or "*"
            elif line.startswith("@"):
                macros[left] = right
            elif line.startswith("#") or not line:
                continue
            elif arrow:
                sections[name].append(Template(left, right))
            else:
                sections[name] += [_item(item, default) for item in line.split(" | ")]
    return Grammar(dict(sections), macros)


def to_text(phrase: Phrase) -> str:
    """The phrase as one or more written sentences."""
    marked = _SENTENCE_START.sub("\\1\0", " ".join(phrase.text.split()))
    text = _words(Phrase(marked, phrase.graph, phrase.fillers), "")
    text = re.sub(r"\0\s*(.)", lambda match: match[1].upper(), text)
    text = re.sub(r" (?=[,.?!])|(?<=m\.)\.", "", " ".join(text.split()))
    return _A_BEFORE_VOWEL.sub(r"\1n ", text)


def _item(item: str, default: str) -> Template:
    text, equals, graph = item.partition("=")
    return Template(text, graph if equals else default.replace("*", text.split("/")[0]))


def _words(phrase: Phrase, form: str) -> str:
    if form == "pl":
        return _plural(_words(phrase, ""))

    def replace(match: re.Match[str]) -> str:
        if match[1]:
            return _words(phrase.fillers[match[1]], match[2] or "")
        return match[0] if match[0] in phrase.graph else match[0].split("/")[FORMS[form]]

    return _SLOT_OR_FORMS.sub(replace, phrase.text)


def _plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
