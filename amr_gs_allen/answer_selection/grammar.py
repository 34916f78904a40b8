"""The quasi-synchronous grammar: p(question tree | answer tree), and the best alignment."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from amr_gs_allen.answer_selection.batch import Level, PairBatch, batch_pairs
from amr_gs_allen.answer_selection.configurations import configuration_count
from amr_gs_allen.answer_selection.sentence import NAMESPACES, Pair
from amr_gs_allen.answer_selection.wordnet import RELATIONS, load_wordnet
from amr_gs_allen.training.lbfgs import Objective

Reduction = Callable[[torch.Tensor], torch.Tensor]
_REDUCTIONS: dict[str, Reduction] = {"sum": lambda p: p.sum(2), "max": lambda p: p.amax(2)}


@dataclass(frozen=True)
class Match:
    """`alignment` has an answer token's index for each question token, or None for the wall."""

    score: float
    alignment: list[int | None]


@dataclass(frozen=True)
class _Tables:
    pos_tags: torch.Tensor
    entities: torch.Tensor
    dependencies: torch.Tensor
    lexical: torch.Tensor


class Grammar(torch.nn.Module, FromParams):
    """Generates each question word from one answer position, given where its parent aligned.

        p_kid = α·p(tag | tag)·p(entity | entity)·p(label | configuration) + (1 − α)·p_lex

    `base_weight` is α; at 1, WordNet is not needed. It is not learned, and the relation weights
    start at -3, not at the paper's 1: otherwise training drives α to 1 and ignores WordNet.
    `training_alignments` and `scoring_alignments` are "sum" or "max".
    """

    def __init__(
        self,
        vocab: Vocabulary,
        base_weight: float = 0.1,
        training_alignments: str = "sum",
        scoring_alignments: str = "sum",
    ) -> None:
        super().__init__()
        if not 0 < base_weight <= 1:
            raise ConfigurationError("base_weight must be above 0 and at most 1")
        if not {training_alignments, scoring_alignments} <= _REDUCTIONS.keys():
            raise ConfigurationError('alignments must be "sum" or "max"')
        self._vocab = vocab
        self._base_weight = base_weight
        self._training = _REDUCTIONS[training_alignments]
        self._scoring = _REDUCTIONS[scoring_alignments]
        self._wordnet = load_wordnet() if base_weight < 1 else None

        tags, entities, labels = map(vocab.get_vocab_size, NAMESPACES.values())
        self.pos_tags = _parameter(tags, tags)
        self.entities = _parameter(entities, entities)
        self.dependencies = _parameter(configuration_count(labels), labels)
        self.relations = _parameter(len(RELATIONS), value=-3.0)
        flags = torch.arange(2 ** len(RELATIONS))[:, None] >> torch.arange(len(RELATIONS))
        self._subsets = (flags & 1).double()

    def objective(self, pairs: Sequence[Pair]) -> Objective:
        """The negative log-likelihood of the questions, given their correct answers."""
        batches = list(batch_pairs(pairs, self._vocab, self._wordnet))

        def loss() -> torch.Tensor:
            tables = self._tables()
            return -torch.cat([self._inside(b, tables, self._training)[0] for b in batches]).sum()

        return Objective(list(self.parameters()), loss)

    @torch.no_grad()
    def match(self, pairs: Sequence[Pair]) -> list[Match]:
        """Each pair's log p(question | answer), with its best alignment."""
        tables, matches = self._tables(), {}
        for batch in batch_pairs(pairs, self._vocab, self._wordnet):
            scores = self._inside(batch, tables, self._scoring)[0].tolist()
            for number, score, links in zip(
                batch.numbers, scores, self._align(batch, tables), strict=True
            ):
                matches[number] = Match(score, [links[i] for i in range(len(links))])
        return [matches[number] for number in range(len(pairs))]

    def _inside(
        self, batch: PairBatch, tables: _Tables, reduce: Reduction
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """S(i, l) = Σ_k p_kid(i, l, k)·Π_children S(j, k), from the leaves up.

        Returns log S(root, wall) by pair, and each level's rescaled products over children.
        """
        sizes = [len(batch.numbers), *(len(level.pairs) for level in batch.levels)]
        width = batch.levels[0].mask.size(1)
        children = torch.zeros(sizes[-1], width, dtype=torch.float64)
        products = []
        for level, above in zip(reversed(batch.levels), reversed(sizes[:-1]), strict=True):
            children = children.masked_fill(~level.mask, -math.inf)
            scale = children.detach().amax(1, keepdim=True)
            products.append((children - scale).exp())
            inside = reduce(self._terms(level, tables, products[-1])).log() + scale
            children = inside.new_zeros(above, width).index_add(0, level.parents, inside)
        return children[:, 0], products[::-1]

    def _align(self, batch: PairBatch, tables: _Tables) -> list[dict[int, int | None]]:
        _, products = self._inside(batch, tables, _REDUCTIONS["max"])
        alignments: list[dict[int, int | None]] = [{} for _ in batch.numbers]
        chosen = torch.zeros(len(batch.numbers), dtype=torch.int64)
        for level, product in zip(batch.levels, products, strict=True):
            terms = self._terms(level, tables, product)
            chosen = terms[torch.arange(len(terms)), chosen[level.parents]].argmax(1)
            for pair, word, k in torch.stack([level.pairs, level.positions, chosen], 1).tolist():
                alignments[pair][word] = k - 1 if k else None
        return alignments

    def _terms(self, level: Level, tables: _Tables, products: torch.Tensor) -> torch.Tensor:
        """[i, l, k]: p_kid(i, l, k) times `products[i, k]`."""
        symbols = tables.pos_tags.take(level.pos_tags) * tables.entities.take(level.entities)
        base = self._base_weight * symbols * products
        lexical = (1 - self._base_weight) * tables.lexical.take(level.relations) * products
        labels = tables.dependencies.T[level.dependencies].gather(1, level.configurations)
        return torch.addcmul(lexical[:, None], labels.view(*base.shape, -1), base[:, None])

    def _tables(self) -> _Tables:
        # p_lex is log-linear over the non-empty sets of relations. Unrelated words get nothing.
        lexical = (self._subsets[1:] @ self.relations).softmax(0)
        return _Tables(
            pos_tags=self.pos_tags.softmax(1),
            entities=self.entities.softmax(1),
            dependencies=self.dependencies.softmax(1),
            lexical=torch.nn.functional.pad(lexical, (1, 0)),
        )


def _parameter(*shape: int, value: float = 0.0) -> torch.nn.Parameter:
    return torch.nn.Parameter(torch.full(shape, value, dtype=torch.float64))
