"""What runs inside a measured process: `python -m benchmarks.probes NAME REQUEST REPLY`.

Each probe imports only the side that it measures, so that peak memory is that side's own.
"""

import itertools
import json
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from benchmarks import places

Parse = Callable[[list[str]], list[str]]

BART_INPUT_PIECES_PER_WORD = 1.3
BART_OUTPUT_PIECES_PER_WORD = 3.5
_WARM_UP_BATCHES = 2
_PRODUCT = re.compile(r"mm($|_)|matmul|linear|conv(olution|\dd)|attention|einsum")


@contextmanager
def _timed() -> Iterator[dict[str, float]]:
    """Fills the dictionary with wall and CPU seconds, once any GPU has caught up."""

    def clocks() -> tuple[float, float]:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        return time.perf_counter(), time.process_time()

    seconds: dict[str, float] = {}
    start = clocks()
    yield seconds
    end = clocks()
    seconds.update(wall=end[0] - start[0], cpu=end[1] - start[1])


def _load(side: str, weights: str | None, device: str, **options: Any) -> Parse:
    if side == "peer":
        from benchmarks.peer import PeerParser

        return PeerParser(Path(str(weights)), options["beam_size"], device).parse
    from amr_gs_allen import Parser

    parser = Parser.load(weights, device=device, **options)
    return lambda sentences: [result.penman for result in parser.parse(sentences)]


def parse(
    sentences: list[str], warm_up: list[str], singles: list[str], **model: Any
) -> dict[str, Any]:
    """Time text to PENMAN on a loaded model: `singles` one at a time, then `sentences` at once."""
    parse_all = _load(**model)
    parse_all(warm_up)
    times = []
    for sentence in singles:
        with _timed() as seconds:
            parse_all([sentence])
        times.append(seconds)
    single = {clock: statistics.median(t[clock] for t in times) for clock in ("wall", "cpu")}
    with _timed() as seconds:
        graphs = parse_all(sentences)
    return {"seconds": seconds, "single": single, "graphs": graphs}


def products(sentences: list[str], warm_up: list[str], **model: Any) -> dict[str, Any]:
    """Each operator's own seconds under the profiler, and the same work's time without it."""
    parse_all = _load(**model)
    parse_all(warm_up)
    with _timed() as seconds:
        parse_all(sentences)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        parse_all(sentences)
    own = {event.key: event.self_cpu_time_total / 1e6 for event in profile.key_averages()}
    return {
        "wall": seconds["wall"],
        "products": {name: value for name, value in own.items() if _PRODUCT.search(name)},
        "others": {name: value for name, value in own.items() if not _PRODUCT.search(name)},
    }


def bart(batches: list[list[str]], device: str) -> dict[str, Any]:
    """Time greedy search in a BART-base-sized model with random weights, on random pieces.

    A batch runs to its mean length, not its longest, so padding costs this side nothing.
    """
    from transformers import BartConfig, BartForConditionalGeneration

    config = BartConfig(
        d_model=768,
        encoder_layers=6,
        decoder_layers=6,
        encoder_attention_heads=12,
        decoder_attention_heads=12,
        encoder_ffn_dim=3072,
        decoder_ffn_dim=3072,
    )
    model: Any = BartForConditionalGeneration(config)
    model.to(device).eval()

    def generate(batch: list[str]) -> None:
        words = statistics.mean(len(sentence.split()) for sentence in batch)
        shape = (len(batch), round(words * BART_INPUT_PIECES_PER_WORD) + 2)
        pieces = torch.randint(4, config.vocab_size, shape, device=device)
        length = round(words * BART_OUTPUT_PIECES_PER_WORD)
        model.generate(pieces, num_beams=1, min_new_tokens=length, max_new_tokens=length)

    with torch.inference_mode():
        generate(["word"])
        with _timed() as seconds:
            for batch in batches:
                generate(batch)
    return {"seconds": seconds, "parameters": model.num_parameters()}


def train_peer(share: float, device: str) -> dict[str, Any]:
    """Time a share of the shuffled batches of an epoch, after two batches of warm-up."""
    from benchmarks import peer

    folder = places.cache() / "peer"
    peer.prepare(folder)
    trainer = peer.Trainer(folder, folder / "train.txt", device)
    for batch in itertools.islice(trainer.batches(), _WARM_UP_BATCHES):
        trainer.step(batch, peer.PEAK_RATE)
    epoch_tokens = sum(len(graph["tok"]) for graph in trainer.loader.data)
    tokens = 0
    with _timed() as seconds:
        for batch in trainer.batches():
            trainer.step(batch, peer.PEAK_RATE)
            tokens += int(batch["tok"][1:].count_nonzero())
            if tokens >= share * epoch_tokens:
                break
    parameters = sum(weight.numel() for weight in trainer.model.parameters())
    return {"seconds": seconds, "epochs": tokens / epoch_tokens, "parameters": parameters}


class _TimedLoader:
    """Times each pass over a data loader, which includes the trainer's work on its batches."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader
        self.passes: list[dict[str, float]] = []

    def __iter__(self) -> Iterator[Any]:
        with _timed() as seconds:
            yield from self._loader
        self.passes.append(seconds)

    def __len__(self) -> int:
        return len(self._loader)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)


def train_ours(overrides: dict[str, Any]) -> dict[str, Any]:
    """Time the second epoch of `allennlp train`. Neither side's time includes validation."""
    from allennlp.commands.train import TrainModel
    from allennlp.common import Params
    from allennlp.common.plugins import import_plugins

    import_plugins()
    os.environ.update(places.training_data())
    params = Params.from_file(places.TRAINING_CONFIG, {**overrides, "trainer.num_epochs": 2})
    params["trainer"].pop("callbacks")
    for key in ("validation_data_path", "random_seed", "numpy_seed", "pytorch_seed"):
        params.pop(key, None)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        loop: Any = TrainModel.from_params(params, serialization_dir=folder, local_rank=0)
        loop.trainer.data_loader = loader = _TimedLoader(loop.trainer.data_loader)
        loop.run()
    parameters = sum(weight.numel() for weight in loop.model.parameters())
    return {"seconds": loader.passes[-1], "epochs": 1, "parameters": parameters}


def api_file(archive: str, device: str, source: str, target: str) -> dict[str, Any]:
    """Parse a file as a user of the Python interface would."""
    graphs = _load("ours", archive, device)(Path(source).read_text("utf-8").splitlines())
    Path(target).write_text("\n\n".join(graphs), "utf-8")
    return {}


def spacy_file(archive: str, device: str, source: str, target: str) -> dict[str, Any]:
    """Parse a file as a user of the spaCy component would, one sentence a document."""
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("amr_gs", config={"archive": archive, "device": device})

    def one_sentence(line: str) -> Any:
        document = nlp.make_doc(line)
        for token in document:
            token.is_sent_start = token.i == 0
        return document

    documents = nlp.pipe(map(one_sentence, Path(source).read_text("utf-8").splitlines()))
    graphs = [result.penman for document in documents for result in document._.amr]
    Path(target).write_text("\n\n".join(graphs), "utf-8")
    return {}


if __name__ == "__main__":
    name, request, reply = sys.argv[1:]
    Path(reply).write_text(json.dumps(globals()[name](**json.loads(Path(request).read_text()))))
