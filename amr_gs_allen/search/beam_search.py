"""Beam search over expansion steps, batched over sentences and hypotheses (section 5)."""

from dataclasses import dataclass, replace
from itertools import count

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from amr_gs_allen.amr.parse_options import ParseOptions
from amr_gs_allen.data.inventory import END
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.modules.decoder import SMALLEST_PROBABILITY, Decoder
from amr_gs_allen.modules.graph_encoder import LastNodes
from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.memory import GraphMemory, Scene, TextMemory
from amr_gs_allen.search.attachment import Attacher
from amr_gs_allen.search.beam import Beam
from amr_gs_allen.search.constraints import Constraints
from amr_gs_allen.search.trail import Found, Trail

_STEPS_BETWEEN_COMPACTIONS = 4


class Search(torch.nn.Module, Registrable):
    default_implementation = "beam"
    beam_size: int

    def forward(
        self, decoder: Decoder, text: TextMemory, options: ParseOptions
    ) -> list[list[Found]]:
        """For each sentence, best first, finished hypotheses for `options.n_best` graphs."""
        raise NotImplementedError


@dataclass
class _Progress:
    """The sentences that are still searched: their numbers in the batch, and their node limits."""

    text: TextMemory
    graph: GraphMemory
    trail: Trail
    sentences: Tensor
    limits: Tensor

    def scene(self, beam: Beam) -> Scene:
        return Scene(beam.grid, self.text, self.graph, beam.visible, beam.ancestry, beam.coverage)

    def compact(self, beam: Beam) -> Beam:
        beam, kept, slots = beam.compacted()
        if len(kept) < len(self.sentences):
            self.text.keep(kept)
        self.graph.keep(kept, slots)
        self.sentences, self.limits = self.sentences[kept], self.limits[kept]
        return beam


@Search.register("beam")
class BeamSearch(Search):
    """A hypothesis scores its concepts and edges and, with `score_labels`, its labels.

    Finished ones are ranked by score / (nodes + 3) ** `length_penalty`. An `end_weight` above 1
    multiplies the cost of ending, so that doubt does not cut a graph short. A graph has at most
    `nodes_per_word` nodes for each word, and `extra_nodes` more.

    A hypothesis is dropped when it can no longer win and, with `margin`, when its
    log-probability is that far behind the best one's, or two more nodes at no cost would not let
    it beat the best finished graph. `Constraints` explains the role options.
    """

    def __init__(
        self,
        vocab: AmrVocabulary,
        beam_size: int = 8,
        margin: float | None = None,
        length_penalty: float = 0.6,
        end_weight: float = 1.0,
        score_labels: bool = False,
        unique_roles: bool = False,
        frame_roles: bool = False,
        nodes_per_word: float = 2.0,
        extra_nodes: int = 10,
    ) -> None:
        super().__init__()
        if beam_size < 1 or extra_nodes < 1 or min(length_penalty, end_weight, margin or 0) < 0:
            raise ConfigurationError(
                "beam_size and extra_nodes must be positive, and no search setting negative"
            )
        self.beam_size = beam_size
        self.margin = margin
        self.length_penalty = length_penalty
        self.end_weight = end_weight
        self.score_labels = score_labels
        self.constraints = Constraints(vocab, unique_roles, frame_roles)
        self._nodes_per_word = nodes_per_word
        self._extra_nodes = extra_nodes

    def forward(
        self, decoder: Decoder, text: TextMemory, options: ParseOptions
    ) -> list[list[Found]]:
        (size, words), device = text.mask.shape, text.mask.device
        limits = (text.mask.sum(dim=1) * self._nodes_per_word).long() + self._extra_nodes
        # Several orders build one graph, so more endings are kept than graphs are wanted.
        trail = Trail(size, 1 if options.n_best == 1 else 4 * options.n_best, device)
        progress = _Progress(text, GraphMemory(), trail, torch.arange(size, device=device), limits)
        beam = Beam.empty(size, words, decoder.dim, device)
        for step in count():
            grown = self._step(decoder, beam, progress, step, options)
            if grown is None:
                break
            beam = grown
            if (step + 1) % _STEPS_BETWEEN_COMPACTIONS == 0:
                beam = progress.compact(beam)
            if not len(beam.score):
                break
        return trail.found()

    def _step(
        self, decoder: Decoder, beam: Beam, progress: _Progress, step: int, options: ParseOptions
    ) -> Beam | None:
        """Grow each graph of `step` nodes by one, or end it. On a GPU nothing here waits."""
        beam = beam.with_newest_node(step - 1)
        scene, grid = progress.scene(beam), beam.grid
        position = torch.full_like(beam.new_depth, step)
        last = LastNodes(beam.embedded, beam.slots, beam.labels, position, step + 1)
        nodes = decoder.graph_encoder(last, scene)
        decoder.remember(nodes, beam.described, scene)
        decision = decoder.inference(nodes, scene, options.rounds)
        concepts = decoder.inference.concept_solver.predict(
            decision.state, decision.alignment, scene
        )

        beam_size = max(options.beam_size or self.beam_size, 2 * options.n_best - 1)
        ending = self.end_weight * (concepts[:, END] + SMALLEST_PROBABILITY).log()
        endings = grid.pad(beam.score + ending, -torch.inf)
        self.constraints.restrict_symbols(concepts, scene, is_root=step == 0)
        probabilities, symbols = concepts.topk(min(beam_size, concepts.size(1)), dim=1)
        scores = grid.pad(beam.score[:, None] + probabilities.log(), -torch.inf).flatten(1)
        scores, picks = scores.topk(min(beam_size, scores.size(1)), dim=1)
        scores = scores.masked_fill((progress.limits <= step)[:, None], -torch.inf)
        # Alternatives are wanted when several graphs are, however far behind they lie.
        margin = self.margin if self.margin is not None and options.n_best == 1 else torch.inf
        if step:
            scores = self._finish(endings, scores, beam_size, margin, progress, step)
        scores = self._pruned(scores, margin, progress, step + 1)

        if Grid.counts_cells(grid.device):
            width = int((scores > -torch.inf).sum(dim=1).max())
            if not width:
                return None
            scores, picks = scores[:, :width], picks[:, :width]
        next_grid = Grid.of(scores > -torch.inf)
        picks = next_grid.pack(picks)
        previous, rank = picks // symbols.size(1), picks % symbols.size(1)
        rows = grid.pad(torch.arange(len(nodes), device=grid.device))[next_grid.sentence, previous]
        beam = replace(beam.select(rows, next_grid), score=next_grid.pack(scores))
        choice = (previous, symbols[rows, rank], probabilities[rows, rank])
        attach = Attacher(decoder, self.constraints, self.score_labels)
        beam, expansion = attach(beam, progress.scene(beam), decision.select(rows), choice)
        progress.trail.record(progress.sentences, next_grid, expansion)

        if Grid.counts_cells(grid.device):  # Spare the next step those whose edges set them back.
            scores = self._pruned(next_grid.pad(beam.score, -torch.inf), margin, progress, step + 1)
            rows = (next_grid.pack(scores) > -torch.inf).nonzero().squeeze(1)
            beam = beam.select(rows, next_grid.select(rows))
        return beam

    def _finish(
        self,
        endings: Tensor,
        scores: Tensor,
        beam_size: int,
        margin: float,
        progress: _Progress,
        nodes: int,
    ) -> Tensor:
        """Endings and continuations compete for the beam. Returns the continuations that stay."""
        both = torch.cat([endings, scores], dim=1)
        best = both.topk(min(beam_size, both.size(1)), dim=1).values
        least = torch.maximum(best[:, -1:], best[:, :1] - margin)
        endings = endings.masked_fill(endings < least, -torch.inf)
        progress.trail.finish(progress.sentences, endings / (nodes + 3) ** self.length_penalty)
        return scores.masked_fill(scores < least, -torch.inf)

    def _pruned(self, scores: Tensor, margin: float, progress: _Progress, nodes: int) -> Tensor:
        """Drop, from (sentences, width) scores, the hypotheses that are not worth another step."""
        # Scores only fall, so a graph's rank can improve only by its length.
        longest = progress.limits if margin == torch.inf else progress.limits.clamp_max(nodes + 2)
        to_beat = (
            progress.trail.scores[progress.sentences, -1] * (longest + 3) ** self.length_penalty
        )
        least = torch.maximum(to_beat, scores.amax(dim=1) - margin)
        return scores.masked_fill(scores < least[:, None], -torch.inf)
