"""Train and run the peer, amrlib's `parse_gsii`, at the paper's sizes and without BERT.

    python -m benchmarks.peer --cpu-minutes 35

amrlib's own trainer has no time limit, so a loop here drives its model and its data loader.
"""

import argparse
import json
import random
import resource
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import penman
import torch
from amrlib.graph_processing.annotator import annotate_penman
from amrlib.graph_processing.wiki_remover import wiki_remove_graph
from amrlib.models.parse_gsii.create_vocabs import create_vocabs
from amrlib.models.parse_gsii.data_loader import DataLoader
from amrlib.models.parse_gsii.inference import Inference
from amrlib.models.parse_gsii.modules.parser import Parser
from amrlib.models.parse_gsii.utils import move_to_device
from amrlib.models.parse_gsii.vocabs import get_vocabs

from benchmarks import places

# Table 3 of the paper, under amrlib's names.
SIZES: dict[str, Any] = {
    "word_char_dim": 32,
    "word_dim": 300,
    "pos_dim": 32,
    "ner_dim": 16,
    "concept_char_dim": 32,
    "concept_dim": 300,
    "cnn_filters": [(3, 256)],
    "char2word_dim": 128,
    "char2concept_dim": 128,
    "embed_dim": 512,
    "ff_embed_dim": 1024,
    "num_heads": 8,
    "snt_layers": 4,
    "graph_layers": 2,
    "inference_layers": 4,
    "rel_dim": 100,
}
# What trained the peer best on Little Prince. With the paper's values it stalls on so few graphs.
BATCH_SIZE = 500  # tokens plus nodes
WARMUP_STEPS = 150
PEAK_RATE = 2e-4
DROPOUT = 0.1
MASKING = 0.2
COUNT_THRESHOLD = 5  # fixed inside amrlib


def prepare(folder: Path) -> None:
    """Write the annotated training graphs and the vocabularies, unless they are there."""
    if (folder / "vocabs").exists():
        return
    draft = folder / "vocabs.partial"
    draft.mkdir(parents=True, exist_ok=True)
    graphs = penman.load(places.corpus("little-prince", "train"), encoding="utf-8")
    annotated = [annotate_penman(wiki_remove_graph(penman.encode(graph))) for graph in graphs]
    penman.dump(annotated, folder / "train.txt", encoding="utf-8")
    create_vocabs(str(folder / "train.txt"), str(draft))
    # Lift every output concept over the threshold, which would drop a quarter of them.
    concepts = draft / "predictable_concept_vocab"
    rows = [line.split("\t") for line in concepts.read_text().splitlines()]
    concepts.write_text("".join(f"{name}\t{int(n) * COUNT_THRESHOLD}\n" for name, n in rows))
    draft.rename(folder / "vocabs")


class Trainer:
    """The steps of amrlib's trainer, with the learning rate left to the caller."""

    def __init__(self, folder: Path, graphs: Path, device: str = "cpu") -> None:
        random.seed(0)
        torch.manual_seed(0)
        vocabs = get_vocabs(str(folder / "vocabs"))
        self.model = Parser(vocabs, dropout=DROPOUT, device=torch.device(device), **SIZES)
        self.model.to(device).train()
        self.loader = DataLoader(vocabs, str(graphs), BATCH_SIZE, for_train=True)
        self.loader.set_unk_rate(MASKING)
        plain: list[torch.Tensor] = []
        decayed: list[torch.Tensor] = []
        for name, weight in self.model.named_parameters():
            (plain if name.endswith("bias") or "layer_norm" in name else decayed).append(weight)
        groups = [{"params": decayed, "weight_decay": 1e-4}, {"params": plain, "weight_decay": 0}]
        self.optimizer = torch.optim.AdamW(groups, eps=1e-6)

    def batches(self) -> Iterator[dict[str, Any]]:
        """One epoch."""
        return (move_to_device(batch, self.model.device) for batch in self.loader)

    def step(self, batch: dict[str, Any], rate: float) -> float:
        """Update the weights once and return the loss."""
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        concept_loss, arc_loss, label_loss, _ = self.model(batch)
        loss = concept_loss + arc_loss + label_loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(loss.detach())

    def save(self, path: Path) -> None:
        """Write a checkpoint that amrlib loads, never leaving half of one."""
        arguments = {**SIZES, "dropout": DROPOUT, "with_bert": False, "vocab_dir": "vocabs"}
        draft = path.with_suffix(".partial")
        torch.save({"args": arguments, "model": self.model.state_dict()}, draft)
        draft.replace(path)


def train(folder: Path, cpu_minutes: float, wall_minutes: float) -> None:
    """Train until either budget ends; the rate falls to zero over the second half of that one.

    Each epoch rewrites `checkpoint.pt` and `training.json`. `model.pt` is the finished run.
    """
    wall_start = time.monotonic()
    prepare(folder)
    trainer = Trainer(folder, folder / "train.txt")
    graphs = penman.load(folder / "train.txt", encoding="utf-8")
    epoch_words = sum(len(graph.metadata["snt"].split()) for graph in graphs)
    cpu_start = time.process_time()
    steps, sentences, progress = 0, 0, 0.0
    while progress < 1:
        losses = []
        for batch in trainer.batches():
            steps += 1
            rate = PEAK_RATE * min(steps / WARMUP_STEPS, 1, 2 * (1 - progress))
            losses.append(trainer.step(batch, rate))
            sentences += batch["tok"].shape[1]
            cpu, wall = time.process_time() - cpu_start, time.monotonic() - wall_start
            progress = max(cpu / 60 / cpu_minutes, wall / 60 / wall_minutes)
            if progress >= 1:
                break
        epochs = sentences / len(trainer.loader.data)
        record = {
            "finished": progress >= 1,
            "cpu_minutes": round(cpu / 60, 2),
            "wall_minutes": round(wall / 60, 2),
            "epochs": round(epochs, 2),
            "loss": round(sum(losses) / len(losses), 3),
            "words_per_cpu_second": round(epochs * epoch_words / cpu, 1),
            "peak_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
            "parameters": sum(weight.numel() for weight in trainer.model.parameters()),
        }
        trainer.save(folder / "checkpoint.pt")
        (folder / "training.json").write_text(json.dumps(record, indent=2) + "\n")
        print(json.dumps(record), flush=True)
    (folder / "checkpoint.pt").replace(folder / "model.pt")


class PeerParser:
    """The trained peer at its fastest: sentences sorted by length, in its best batch size."""

    def __init__(self, weights: Path, beam_size: int, device: str = "cpu") -> None:
        batch = {"batch_size": 600 if beam_size == 1 else 150} if device == "cpu" else {}
        self._inference = Inference(
            str(weights.parent), weights.name, device=device, beam_size=beam_size, **batch
        )
        self._inference.graph_builder = _ForgivingBuilder(self._inference.graph_builder)

    def parse(self, sentences: list[str]) -> list[str]:
        """PENMAN for each sentence, or an empty string where the peer fails."""
        order = sorted(range(len(sentences)), key=lambda i: len(sentences[i].split()))
        graphs = self._inference.parse_sents([sentences[i] for i in order], add_metadata=False)
        return [graph for _, graph in sorted(zip(order, graphs, strict=True))]


class _ForgivingBuilder:
    """Makes a graph that amrlib cannot build cost one sentence, and not the whole call."""

    def __init__(self, builder: Any) -> None:
        self._builder = builder

    def build(self, concepts: list[str], relations: list[Any]) -> str:
        try:
            graph: str = self._builder.build(concepts, relations)
        except (AssertionError, penman.PenmanError):
            return ""
        return "" if graph == "()" else graph


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the peer on Little Prince train.")
    parser.add_argument("--cpu-minutes", type=float, default=35)
    parser.add_argument("--wall-minutes", type=float, default=float("inf"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    train(places.cache() / "peer", options.cpu_minutes, options.wall_minutes)


if __name__ == "__main__":
    main()
