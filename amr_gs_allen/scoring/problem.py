"""The search for the best variable mapping, in numbers, with a cheap mapping and a cheap bound.

Variables are numbered. A *cell* `i * width + j` stands for mapping predicted variable `i` to gold
variable `j`. A *link* is a predicted edge and a gold edge with the same role: it matches when the
cell of their sources and the cell of their targets are both chosen.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from amr_gs_allen.scoring.triples import Triples

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

UNMAPPED = -1


class Side:
    """One graph, indexed. A label is a triple that involves one variable only."""

    def __init__(self, triples: Triples) -> None:
        number: dict[str, int] = {}
        self.labels: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        self.roles: dict[str, list[int]] = defaultdict(list)
        self.edges: list[tuple[int, str, int]] = []
        for source, role, target, is_edge in triples:
            i = number.setdefault(source, len(number))
            if is_edge and target != source:
                self.roles[role].append(len(self.edges))
                self.edges.append((i, role, number.setdefault(target, len(number))))
            else:
                self.labels[role, None if is_edge else target].append(i)
        self.variables = list(number)
        self.ends = np.array([(i, k) for i, _, k in self.edges], dtype=np.int64).reshape(-1, 2)
        # For each variable: (role, whether the edge leaves it) -> the variables at the other end.
        self.neighbours: list[dict[tuple[str, bool], list[int]]] = [{} for _ in number]
        for i, role, k in self.edges:
            self.neighbours[i].setdefault((role, True), []).append(k)
            self.neighbours[k].setdefault((role, False), []).append(i)


@dataclass(frozen=True)
class Candidate:
    """A one-to-one mapping, as each predicted variable's gold number, and its match count."""

    images: list[int]
    matched: int


class Problem:
    """What each cell and each link is worth, for one pair of graphs."""

    def __init__(self, pred: Side, gold: Side) -> None:
        self.pred, self.gold = pred, gold
        self.height, self.width = len(pred.variables), len(gold.variables)
        # No mapping matches more triples of a kind than the graph with fewer of them has.
        self.bound = 0
        cells: list[int] = []
        for label, ours in pred.labels.items():
            if theirs := gold.labels.get(label):
                self.bound += min(len(ours), len(theirs))
                cells += [i * self.width + j for i in ours for j in theirs]
        #: Labels matched by each cell. Shape: (height * width,).
        self.worth = np.bincount(
            np.array(cells, dtype=np.int64), minlength=self.height * self.width
        )

        kinds = np.empty(len(pred.edges), dtype=np.int64)
        gold_kinds = np.full(len(gold.edges), -1)
        for kind, (role, ours) in enumerate(pred.roles.items()):
            kinds[ours] = kind
            if theirs := gold.roles.get(role):
                self.bound += min(len(ours), len(theirs))
                gold_kinds[theirs] = kind
        #: The two edges of each link. Shape: (links,).
        self.pred_edge, self.gold_edge = np.nonzero(kinds[:, None] == gold_kinds)
        #: The source cell and the target cell of each link. Shape: (links, 2).
        self.cells: Ints = pred.ends[self.pred_edge] * self.width + gold.ends[self.gold_edge]

    def similarity(self) -> Floats:
        """For each cell, its worth plus a fading share of its best linked cells' similarity."""
        similarity = self.worth.astype(np.float64)
        for _ in range(3):
            best = np.zeros((2, len(similarity)))
            for end in (0, 1):
                offers = (1 + similarity[self.cells[:, 1 - end]]) / 3
                np.maximum.at(best[end], self.cells[:, end], offers)
            similarity = self.worth + best[0] + best[1]
        return similarity

    def grow(self, preference: Floats, pull: float) -> Candidate:
        """Map greedily, by each cell's `preference` plus `pull` for each edge that it completes."""
        seeds = np.flatnonzero(preference > 0)
        seeds = seeds[np.argsort(-preference[seeds], kind="stable")]
        heap = list(zip((-preference[seeds]).tolist(), seeds.tolist(), strict=True))
        completes: dict[int, int] = defaultdict(int)
        images = [UNMAPPED] * self.height
        taken = [False] * self.width
        matched, left = 0, min(self.height, self.width)
        while heap and left:
            cell = heapq.heappop(heap)[1]
            i, j = divmod(cell, self.width)
            if taken[j] or images[i] != UNMAPPED:
                continue
            images[i], taken[j], left = j, True, left - 1
            matched += self.worth.item(cell) + completes[cell]
            around = self.gold.neighbours[j]
            for way, ours in self.pred.neighbours[i].items():
                for b in around.get(way, ()):
                    for a in ours:
                        if images[a] == UNMAPPED and not taken[b]:
                            near = a * self.width + b
                            completes[near] += 1
                            rank = preference.item(near) + pull * completes[near]
                            heapq.heappush(heap, (-rank, near))
        return Candidate(images, matched)
