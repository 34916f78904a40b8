"""A question and its candidates in, a ranking out."""

from typing import Any

from allennlp.common.util import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor

from amr_gs_allen.answer_selection.model import metadata
from amr_gs_allen.answer_selection.sentence import Query, Sentence
from amr_gs_allen.errors import AmrError

_ROWS = {"tokens": str, "pos_tags": str, "dependencies": str, "heads": int, "entities": str}


@Predictor.register("answer_ranker")
class AnswerRanker(Predictor):
    """Takes `{"question": sentence, "candidates": [sentence, ...]}`.

    A sentence is text, if the model's reader has a spaCy pipeline, or else an object with the
    corpus's five rows.
    """

    def predict(self, question: str | JsonDict, candidates: list[str | JsonDict]) -> JsonDict:
        return self.predict_json({"question": question, "candidates": candidates})

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        outputs = super().predict_batch_instance(instances)
        return [
            _result(metadata(instance, "queries"), output["scores"], output["alignments"])
            for instance, output in zip(instances, outputs, strict=True)
        ]

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        if not (
            isinstance(json_dict, dict)
            and "question" in json_dict
            and isinstance(json_dict.get("candidates"), list)
        ):
            raise AmrError('expected {"question": ..., "candidates": [...]}')
        return self._dataset_reader.text_to_instance(
            _sentence(json_dict["question"]), [_sentence(item) for item in json_dict["candidates"]]
        )


def _sentence(item: Any) -> str | Sentence:
    if isinstance(item, str):
        return item
    for name, kind in _ROWS.items():
        row = item.get(name) if isinstance(item, dict) else None
        if not isinstance(row, list) or not all(type(value) is kind for value in row):
            raise AmrError(
                f'a sentence must be text, or have "{name}" as a list of {kind.__name__}'
            )
    return Sentence.from_rows(*(item[name] for name in _ROWS))


def _result(query: Query, scores: list[float], alignments: list[list[int | None]]) -> JsonDict:
    # Ties go by the sentences themselves, not by where they stood in the list.
    order = sorted(range(len(scores)), key=lambda i: (-scores[i], query.candidates[i]))
    return {
        "question": query.question.text,
        "question_tokens": list(query.question.tokens),
        "ranking": [
            {
                "index": i,
                "score": scores[i],
                "text": query.candidates[i].text,
                "tokens": list(query.candidates[i].tokens),
                "alignment": alignments[i],
            }
            for i in order
        ],
    }
