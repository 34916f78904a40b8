"""A sentence in, its noun phrases out."""

from dataclasses import dataclass
from functools import cached_property

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance, Token
from allennlp.data.dataset_readers.dataset_utils import bio_tags_to_spans
from allennlp.models import Model
from allennlp.predictors import Predictor

from amr_gs_allen.chunking.tagging import Tagger, corpus_spelling
from amr_gs_allen.errors import AmrError

MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class _Request:
    """`spans` says where each token is in `text`."""

    text: str
    spans: list[tuple[int, int]]
    pos_tags: list[str]

    @property
    def tokens(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]


@Predictor.register("np_chunker")
class ChunkPredictor(Predictor):
    """Takes `{"sentence": text}`, or `{"tokens": [...]}` with or without `"pos_tags": [...]`.

    The spaCy pipeline is loaded only if tokens or tags are missing.
    """

    default_batch_size = 64

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        spacy_model: str = "en_core_web_sm",
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._spacy_model = spacy_model

    def predict(self, sentence: str) -> JsonDict:
        return self.predict_json({"sentence": sentence})

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        fields = [instance.human_readable_dict() for instance in instances]
        return self.predict_batch_json(
            [{"tokens": field["tokens"], "pos_tags": field["pos_tags"]} for field in fields]
        )

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        requests = [self._request(item) for item in inputs]
        instances = [self._instance(request) for request in requests if request.spans]
        outputs = iter(super().predict_batch_instance(instances) if instances else [])
        return [_result(r, next(outputs)["tags"] if r.spans else []) for r in requests]

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self._spacy_model)

    def _request(self, item: JsonDict) -> _Request:
        if isinstance(item, dict) and "tokens" in item:
            tokens = _strings(item, "tokens")
            text, spans, start = " ".join(tokens), [], 0
            for token in tokens:
                spans.append((start, start + len(token)))
                start += len(token) + 1
            if "pos_tags" in item:
                if len(_strings(item, "pos_tags")) != len(tokens):
                    raise AmrError('"pos_tags" must have one tag for each of the "tokens"')
                return _Request(_within_limit(text), spans, item["pos_tags"])
            _within_limit(text)
        elif isinstance(item, dict) and isinstance(item.get("sentence"), str):
            text = _within_limit(item["sentence"])
            spans = self._tagger.tokenize(text)
        else:
            raise AmrError('expected {"sentence": "..."} or {"tokens": [...], "pos_tags": [...]}')
        return _Request(text, spans, self._tagger.tag([text[start:end] for start, end in spans]))

    def _instance(self, request: _Request) -> Instance:
        words, tags = zip(*map(corpus_spelling, request.tokens, request.pos_tags), strict=True)
        return self._dataset_reader.text_to_instance([Token(word) for word in words], list(tags))


def _within_limit(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise AmrError(f"the sentence has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    return text


def _strings(item: JsonDict, key: str) -> list[str]:
    values = item[key]
    if not isinstance(values, list) or not all(isinstance(v, str) and v for v in values):
        raise AmrError(f'"{key}" must be a list of non-empty strings')
    return values


def _result(request: _Request, tags: list[str]) -> JsonDict:
    chunks = [
        {
            "text": request.text[request.spans[first][0] : request.spans[last][1]],
            "start": first,
            "end": last + 1,
        }
        for _, (first, last) in sorted(bio_tags_to_spans(tags))
    ]
    return {"tokens": request.tokens, "pos_tags": request.pos_tags, "tags": tags, "chunks": chunks}
