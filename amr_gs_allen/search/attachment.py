"""Joins each hypothesis's new node to its graph: senses, edges and labels."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from amr_gs_allen.amr.graph import MAX_DEPTH, Kind
from amr_gs_allen.data.batch import climb
from amr_gs_allen.data.features import KINDS
from amr_gs_allen.modules.decoder import Decoder
from amr_gs_allen.modules.edge_scorers import EdgeScores, focus, real_nodes
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.inference import Decision
from amr_gs_allen.modules.memory import Scene
from amr_gs_allen.search.beam import Beam
from amr_gs_allen.search.constraints import Constraints
from amr_gs_allen.search.trail import Expansion

MAX_LINKS = 5  # from one new node to earlier ones; later nodes can add more to it


class Attacher:
    """Takes the likeliest choices that the constraints allow, so a beam branches on concepts."""

    def __init__(self, decoder: Decoder, constraints: Constraints, score_labels: bool) -> None:
        self._decoder = decoder
        self._constraints = constraints
        self._score_labels = score_labels

    def __call__(
        self, beam: Beam, scene: Scene, decision: Decision, choice: tuple[Tensor, Tensor, Tensor]
    ) -> tuple[Beam, Expansion]:
        """`choice` is each row's previous column, symbol and the symbol's probability."""
        previous, symbols, probability = choice
        decoder, constraints, table = self._decoder, self._constraints, scene.text.symbols
        sources = scene.sources(symbols)
        embedded = decoder.graph_encoder.embed(symbols, sources, scene)
        described = decoder.edge_scorer.describe(decision, embedded, sources, scene)
        edges = decoder.edge_scorer(described, decision, scene)
        sense_score, sense = decoder.senses(edges.state, symbols, scene).max(dim=1)
        described_at = scene.table_rows(symbols)
        is_constant = table.kind[described_at] != KINDS[Kind.CONCEPT]
        lacking = constraints.lacking[table.sense_row[described_at], sense]

        slots = _likely_slots(edges, beam, is_constant)
        slots, labels, label_scores = self._label(edges, slots, beam, scene, is_constant, lacking)
        linked = slots > 0
        score = beam.score + edges.log_likelihood(slots, real_nodes(scene))
        if self._score_labels:
            score = score + (label_scores * linked).sum(dim=1)

        closed, new_closed = beam.closed, lacking
        if constraints.unique_roles:
            taken = beam.closed.gather(1, slots) | constraints.earlier_roles[labels] * linked
            closed = closed.scatter(1, slots, taken)
            new_closed = lacking | (constraints.new_roles[labels] * linked).sum(dim=1)
        parent = slots[:, 0]
        depth = beam.depth.gather(1, slots[:, :1]).squeeze(1) + 1
        grown = replace(
            beam,
            score=score,
            coverage=beam.coverage + sources,
            ancestry=climb(beam.ancestry, torch.arange(len(slots), device=slots.device), parent),
            closed=closed,
            embedded=embedded,
            described=described,
            slots=slots,
            labels=labels,
            new_closed=new_closed,
            new_depth=depth * ~is_constant * (depth < MAX_DEPTH),
        )
        link_scores = edges.linked.gather(1, slots)
        link_scores[:, :1] = edges.parent.gather(1, slots[:, :1])
        return grown, Expansion(
            previous,
            symbols,
            sense,
            focus(decision.alignment, sources).argmax(dim=1) - 1,
            probability * sense_score.exp(),
            torch.where(linked, beam.step.gather(1, slots), -1),
            labels,
            (link_scores + label_scores).exp(),
        )

    def _label(
        self,
        edges: EdgeScores,
        slots: Tensor,
        beam: Beam,
        scene: Scene,
        is_constant: Tensor,
        lacking: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Label the links, less any beyond the first that the constraints leave unlikely."""
        constraints = self._constraints
        links = Grid.of(functional.pad(slots[:, 1:] > 0, (1, 0), value=True))
        scores = self._decoder.label_classifier(edges.state, slots, links, scene)
        earlier = links.pack(beam.closed.gather(1, slots))
        allowed = scores + constraints.label_penalties(
            is_constant[links.sentence], earlier, lacking[links.sentence]
        )
        labels = allowed.argmax(dim=1, keepdim=True)
        label_scores = links.pad(scores.gather(1, labels).squeeze(1))
        labels = links.pad(labels.squeeze(1))

        odds = (edges.linked - edges.unlinked).gather(1, slots) + links.pad(allowed.logsumexp(1))
        kept = (odds >= 0) & (slots > 0)
        if constraints.unique_roles:
            roles = constraints.new_roles[labels]
            kept &= ~((roles[:, :, None] & roles[:, None, :]) != 0).tril(-1).any(dim=2)
        kept[:, 0] = True
        return slots * kept, labels, label_scores


def _likely_slots(edges: EdgeScores, beam: Beam, is_constant: Tensor) -> Tensor:
    """(R, MAX_LINKS): the likeliest parent, then the nodes that are more likely linked than not."""
    shut = beam.depth == 0
    parent = edges.parent.masked_fill(shut, -torch.inf).argmax(dim=1, keepdim=True)
    odds = (edges.linked - edges.unlinked).masked_fill(shut | is_constant[:, None], -1)
    odds = functional.pad(odds.scatter(1, parent, -1), (0, MAX_LINKS), value=-1)
    odds, others = odds.topk(MAX_LINKS - 1, dim=1)
    return torch.cat([parent, others * (odds >= 0)], dim=1)
