"""The scores of Damonte, Cohen and Satta (2017), each a view of a graph's triples."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from amr_gs_allen.scoring.counts import Counts
from amr_gs_allen.scoring.solver import align_triples
from amr_gs_allen.scoring.triples import INSTANCE, TOP, Triple, Triples, distinct, is_wiki

_SENSE = re.compile(r"(?<=.)-[0-9]{2,}$")
_CORE_ROLE = re.compile(r":arg[0-9]+")


@dataclass(frozen=True)
class SmatchOf:
    """Smatch between the two graphs' views."""

    title: str
    view: Callable[[Triples], Triples]

    def compare(self, pred: Triples, gold: Triples, work_limit: int) -> Counts:
        return align_triples(self.view(pred), self.view(gold), work_limit).counts


@dataclass(frozen=True)
class BagOf:
    """The overlap of two multisets, which needs no mapping."""

    title: str
    view: Callable[[Triples], list[str]]

    def compare(self, pred: Triples, gold: Triples, work_limit: int) -> Counts:
        ours, theirs = Counter(self.view(pred)), Counter(self.view(gold))
        return Counts((ours & theirs).total(), ours.total(), theirs.total())


def _unlabeled(triples: Triples) -> Triples:
    return distinct(t if t.role in (TOP, INSTANCE) else t._replace(role=":") for t in triples)


def _without_senses(triples: Triples) -> Triples:
    return distinct(
        t._replace(target=_SENSE.sub("", t.target)) if t.role == INSTANCE else t for t in triples
    )


def _concepts_with(role: str) -> Callable[[Triples], list[str]]:
    def view(triples: Triples) -> list[str]:
        owners = {t.source for t in triples if t.role == role}
        return [t.target for t in triples if t.role == INSTANCE and t.source in owners]

    return view


def _wiki_values(triples: Triples) -> list[str]:
    return [t.target for t in triples if is_wiki(t)]


def _reentrancies(triples: Triples) -> Triples:
    incoming = Counter(t.target for t in triples if t.is_edge)
    return _with_end_points([t for t in triples if t.is_edge and incoming[t.target] > 1], triples)


def _semantic_roles(triples: Triples) -> Triples:
    edges = [t for t in triples if t.is_edge and _CORE_ROLE.fullmatch(t.role)]
    return _with_end_points(edges, triples)


def _with_end_points(edges: list[Triple], triples: Triples) -> Triples:
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    return (*(t for t in triples if t.role == INSTANCE and t.source in ends), *edges)


FINE_GRAINED: dict[str, SmatchOf | BagOf] = {
    "unlabeled": SmatchOf("Unlabeled", _unlabeled),
    "no_wsd": SmatchOf("No WSD", _without_senses),
    "concepts": BagOf("Concepts", _concepts_with(INSTANCE)),
    "ner": BagOf("NER", _concepts_with(":name")),
    "negations": BagOf("Negations", _concepts_with(":polarity")),
    "wiki": BagOf("Wiki", _wiki_values),
    "reentrancies": SmatchOf("Reentrancies", _reentrancies),
    "srl": SmatchOf("SRL", _semantic_roles),
}
