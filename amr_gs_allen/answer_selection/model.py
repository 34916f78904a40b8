"""The Jeopardy model."""

from collections.abc import Hashable, Sequence
from typing import Any

from allennlp.data import Instance, Vocabulary
from allennlp.data.fields import MetadataField
from allennlp.models import Model

from amr_gs_allen.answer_selection.grammar import Grammar, Match
from amr_gs_allen.answer_selection.metric import RankingMetric
from amr_gs_allen.answer_selection.sentence import Pair, Query
from amr_gs_allen.errors import AmrError
from amr_gs_allen.training.lbfgs import FullBatchModel, Objective


@Model.register("jeopardy")
class Jeopardy(FullBatchModel):
    """Ranks candidate answers by log p(question | answer). It learns from correct answers alone."""

    default_predictor = "answer_ranker"

    def __init__(self, vocab: Vocabulary, grammar: Grammar, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.grammar = grammar
        self._metric = RankingMetric()

    def identity(self, instance: Instance) -> Hashable:
        return metadata(instance, "queries").question.tokens

    def objective(self, instances: Sequence[Instance]) -> Objective:
        pairs = [pair for i in instances for pair, correct in labelled_pairs(i) if correct]
        if not pairs:
            raise AmrError("the training data has no correct answers")
        return self.grammar.objective(pairs)

    def match(self, pairs: Sequence[Pair]) -> list[Match]:
        """Score the candidates of one question."""
        return self.grammar.match(pairs)

    def forward(  # type: ignore[override]
        self, queries: list[Query], correct: list[list[bool]] | None = None
    ) -> dict[str, Any]:
        scores, alignments = [], []
        for query in queries:
            # Each candidate once, in an order of its own: the order given changes no bit.
            distinct = sorted(set(query.candidates))
            matches = self.match([(query.question, candidate) for candidate in distinct])
            by_candidate = dict(zip(distinct, matches, strict=True))
            scores.append([by_candidate[candidate].score for candidate in query.candidates])
            alignments.append([by_candidate[candidate].alignment for candidate in query.candidates])
        if correct is not None:
            for question_scores, labels in zip(scores, correct, strict=True):
                self._metric(question_scores, labels)
        return {"scores": scores, "alignments": alignments}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metric.get_metric(reset)


def metadata(instance: Instance, name: str) -> Any:
    field = instance[name]
    assert isinstance(field, MetadataField)
    return field.metadata


def labelled_pairs(instance: Instance) -> list[tuple[Pair, bool]]:
    """Sorted, so that training does not depend on the order of the candidates."""
    query = metadata(instance, "queries")
    pairs = [(query.question, candidate) for candidate in query.candidates]
    return sorted(zip(pairs, metadata(instance, "correct"), strict=True))
