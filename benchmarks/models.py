"""Measurements of the models. Each returns Markdown, and its docstring is printed above that."""

from collections.abc import Sequence

from amr_gs_allen.amr.corpus import Entry
from benchmarks import places, sentences
from benchmarks.bench import PAPER_BEAM, Bench, Parsed, Speed, table
from benchmarks.processes import Cost, Skipped, probe

_BART_BATCH = 16


def _speed_row(ours: Parsed, peer: Parsed | None, scored: bool = True) -> dict[str, str]:
    row = {"sentences": f"{len(ours.entries):,}", "words/s": ours.speed.per_second()}
    if peer:
        row["peer's sentences"] = f"{len(peer.entries):,}"
        row["peer's words/s"] = peer.speed.per_second()
        row["ratio"] = ours.speed.against(peer.speed)
    if scored:
        row["Smatch"] = ours.smatch(peer.entries if peer else None)
    if scored and peer:
        row["peer's Smatch"] = peer.smatch()
        row["peer's failures"] = str(peer.graphs.count(""))
    row["MB"] = f"{ours.speed.cost.megabytes:,.0f}"
    if peer:
        row["peer's MB"] = f"{peer.speed.cost.megabytes:,.0f}"
    return row


def _against_peer(
    bench: Bench, corpus: str, size: int, peer_size: int, beams: Sequence[int]
) -> str:
    entries = sentences.sample(sentences.load(corpus, "test"), size)
    peer_entries = sentences.sample(entries, peer_size)
    many, single = [], []
    for beam in beams:
        ours = bench.parse("ours", entries, beam, corpus)
        peer = bench.parse("peer", peer_entries, beam, corpus) if bench.has_peer else None
        many.append({"beam": str(beam), **_speed_row(ours, peer)})
        row = {"beam": str(beam), "ms": f"{1000 * ours.single.cost.wall:,.0f}"}
        if peer:
            row["peer's ms"] = f"{1000 * peer.single.cost.wall:,.0f}"
            row["ratio"] = ours.single.against(peer.single)
        single.append(row)
    return f"{table(many)}\n\nOne sentence of {ours.single.words:.0f} words:\n\n{table(single)}"


def little_prince(bench: Bench) -> str:
    """Parsing Little Prince test (short sentences), at the paper's sizes without BERT."""
    size = len(sentences.load("little-prince", "test"))
    return _against_peer(bench, "little-prince", size, size, (PAPER_BEAM, 1))


def bio(bench: Bench) -> str:
    """Parsing Bio test (long sentences, out of domain). Smatch is on the peer's sentences."""
    if bench.quick:
        return _against_peer(bench, "bio", 160, 16, (PAPER_BEAM,))
    size = len(sentences.load("bio", "test"))
    return _against_peer(bench, "bio", size, size, (PAPER_BEAM, 1))


def thousands(bench: Bench) -> str:
    """Parsing thousands of sentences at beam 8. Training sentences are among them: no Smatch."""
    entries = sentences.thousands(bench.quick)
    ours = bench.parse("ours", entries, PAPER_BEAM)
    peer = None
    if bench.has_peer and not bench.quick:
        peer = bench.parse("peer", sentences.sample(entries, 300), PAPER_BEAM)
    return table([_speed_row(ours, peer, scored=False)])


def scaling(bench: Bench) -> str:
    """Ten times the sentences, at beam 8, without start-up."""
    entries = sentences.thousands(bench.quick)
    tenth = sentences.sample(entries, len(entries) // 10)
    runs = [bench.parse("ours", part, PAPER_BEAM) for part in (tenth, entries)]
    base = runs[0].speed.cost
    rows = []
    for parsed in runs:
        cost = parsed.speed.cost
        rows.append(
            {
                "sentences": f"{len(parsed.entries):,}",
                "words": f"{parsed.speed.words:,}",
                "seconds": f"{cost.wall:.1f}",
                "time ratio": f"**{cost.wall / base.wall:.2f}x** ({cost.cpu / base.cpu:.2f}x)",
                "MB": f"{cost.megabytes:,.0f}",
                "memory ratio": f"{cost.megabytes / base.megabytes:.2f}x",
            }
        )
    return table(rows)


def training(bench: Bench) -> str:
    """Training on Little Prince train at the paper's sizes, once warm, without validation."""
    sides = {"ours": probe("train_ours", bench.threads, overrides=bench.overrides())}
    if bench.has_peer:
        share = 0.2 if bench.quick else 1
        sides["peer"] = probe("train_peer", bench.threads, share=share, device=bench.device)
    epoch_words = sentences.words(sentences.load("little-prince", "train"))
    speeds = {
        side: Speed(reply["epochs"] * epoch_words, Cost(**reply["seconds"]))
        for side, (reply, _) in sides.items()
    }
    rows = []
    for side, (reply, whole) in sides.items():
        row = {
            "side": side,
            "parameters": f"{reply['parameters'] / 1e6:.1f}M",
            "epochs timed": f"{reply['epochs']:.2f}",
            "words/s": speeds[side].per_second(),
            "MB": f"{whole.megabytes:,.0f}",
        }
        if "peer" in speeds:
            row["ratio"] = speeds[side].against(speeds["peer"])
        rows.append(row)
    record = places.cache() / "peer" / "training.json"
    if bench.has_peer and record.exists():
        summary = " ".join(record.read_text().split())
        return f"{table(rows)}\n\nThe run that made the peer's weights: `{summary}`"
    return table(rows)


def bart_speed(bench: Bench, entries: Sequence[Entry]) -> tuple[Speed, int]:
    """The speed and the parameter count of the BART-base-sized model, in batches by length."""
    ordered = sentences.by_length(entries)
    batches = [ordered[i : i + _BART_BATCH] for i in range(0, len(ordered), _BART_BATCH)]
    if bench.quick:
        batches = batches[2::4]
    texts = [sentences.texts(batch) for batch in batches]
    reply, whole = probe("bart", bench.threads, batches=texts, device=bench.device)
    cost = Cost(**reply["seconds"], megabytes=whole.megabytes)
    return Speed(sum(map(sentences.words, batches)), cost), reply["parameters"]


def bart(bench: Bench) -> str:
    """The bundled model's defaults against greedy search in BART-base, on Little Prince test."""
    entries = sentences.load("little-prince", "test")
    ours = bench.parse("bundled", entries, None)
    theirs, parameters = bart_speed(bench, entries)
    sides = [
        ("bundled", ours.speed, ours.smatch()),
        (f"BART-base-sized, {parameters / 1e6:.0f}M random parameters", theirs, "none"),
    ]
    return table(
        [
            {
                "model": name,
                "words/s": speed.per_second(),
                "ratio": speed.against(theirs),
                "Smatch": smatch,
                "MB": f"{speed.cost.megabytes:,.0f}",
            }
            for name, speed, smatch in sides
        ]
    )


def products(bench: Bench) -> str:
    """The share of our parsing time, text to PENMAN at beam 8, that matrix products take."""
    if bench.device != "cpu":
        raise Skipped("it profiles the CPU")
    rows = []
    for corpus, name in sentences.NAMES.items():
        size = 48 if bench.quick and corpus == "bio" else 143
        reply, _ = probe(
            "products",
            bench.threads,
            sentences=sentences.texts(sentences.sample(sentences.load(corpus, "test"), size)),
            warm_up=sentences.texts(sentences.typical(corpus, 4)),
            **bench.model("ours", PAPER_BEAM),
        )
        row = {
            "corpus": name,
            "share": f"**{sum(reply['products'].values()) / reply['wall']:.0%}**",
        }
        for kind in ("products", "others"):
            largest = sorted(reply[kind].items(), key=lambda item: -item[1])[:4]
            shares = (f"`{operator}` {own / reply['wall']:.0%}" for operator, own in largest)
            row[f"largest {kind}"] = ", ".join(shares)
        rows.append(row)
    return table(rows)


def gpu(bench: Bench) -> str:
    """Parsing on a GPU, text to PENMAN, at the paper's sizes and beam. A token is a word."""
    if not bench.device.startswith("cuda"):
        raise Skipped("it needs --device cuda")
    sets = {
        "Little Prince": (sentences.book(), "little-prince"),
        "Bio": (sentences.load("bio", "test", "train-partial"), "bio"),
    }
    rows = []
    for name, (entries, corpus) in sets.items():
        parsed = bench.parse("ours", entries, PAPER_BEAM, corpus)
        rows.append(
            {
                "corpus": name,
                "sentences": f"{len(entries):,}",
                "tokens/s": parsed.speed.per_second(),
                "Smatch on test": parsed.smatch(
                    [entry for entry in entries if entry.path == str(places.corpus(corpus, "test"))]
                ),
            }
        )
    return table(rows)
