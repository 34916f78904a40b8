"""The Jeopardy model, word overlap and a pretrained cross-encoder, with learned weights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model

from amr_gs_allen.answer_selection.cross_encoder import CrossEncoder
from amr_gs_allen.answer_selection.grammar import Grammar, Match
from amr_gs_allen.answer_selection.model import Jeopardy, labelled_pairs
from amr_gs_allen.answer_selection.overlap import WordOverlap
from amr_gs_allen.answer_selection.sentence import Pair
from amr_gs_allen.errors import AmrError
from amr_gs_allen.training.lbfgs import Objective, minimize


@Model.register("answer_ensemble")
class Ensemble(Jeopardy):
    """The grammar is fitted first, by its own likelihood. The trainer then fits the three weights.

    They start at the cross-encoder alone, and the regulariser pulls them back there. Their loss is
    logistic, over each question's pairs of a correct and a wrong candidate.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        grammar: Grammar,
        cross_encoder: CrossEncoder,
        grammar_regularizer: float | None = None,
        grammar_iterations: int = 100,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, grammar, **kwargs)
        self.overlap = WordOverlap()
        self.cross_encoder = cross_encoder
        self.weights = torch.nn.Parameter(torch.tensor([0.0, 0.0, 1.0], dtype=torch.float64))
        self._grammar_regularizer = grammar_regularizer
        self._grammar_iterations = grammar_iterations

    def objective(self, instances: Sequence[Instance]) -> Objective:
        minimize(super().objective(instances), self._grammar_regularizer, self._grammar_iterations)
        questions = [labelled_pairs(instance) for instance in instances]
        self.overlap.fit([answer for question in questions for (_, answer), _ in question])
        margins = []
        for question in questions:
            correct = torch.tensor([label for _, label in question])
            if correct.any() and not correct.all():
                features, _ = self._features([pair for pair, _ in question])
                margins.append((features[correct, None] - features[~correct]).flatten(0, 1))
        if not margins:
            raise AmrError("no training question has both a correct and a wrong candidate")

        def loss() -> torch.Tensor:
            losses = [torch.nn.functional.softplus(-m @ self.weights).mean() for m in margins]
            return torch.stack(losses).sum()

        return Objective([self.weights], loss)

    def match(self, pairs: Sequence[Pair]) -> list[Match]:
        features, matches = self._features(pairs)
        scores = (features @ self.weights.detach()).tolist()
        return [replace(match, score=score) for match, score in zip(matches, scores, strict=True)]

    def _features(self, pairs: Sequence[Pair]) -> tuple[torch.Tensor, list[Match]]:
        matches = self.grammar.match(pairs)
        columns = [
            [match.score for match in matches],
            self.overlap.score(pairs),
            self.cross_encoder.score(pairs),
        ]
        return torch.tensor(columns, dtype=torch.float64).T, matches
