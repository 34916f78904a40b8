"""How far a model's alignments and confidences can be trusted, and whether batching matters.

    python -m benchmarks.trust GOLD... [--model ARCHIVE] [--limit N]

The calibration is fitted on the validation data, so read its error from other files.
"""

import argparse
import json
import random
from collections.abc import Sequence

from amr_gs_allen import Parse
from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.amr.graph import Kind, split_sense
from amr_gs_allen.interfaces import arguments
from amr_gs_allen.training.calibration import expected_calibration_error, outcomes


def alignment(parses: Sequence[Parse]) -> dict[str, float]:
    """Of the concepts spelled like exactly one token, less sense and case, those aligned to it."""
    hits = []
    for parse in parses:
        for node in parse.nodes:
            lemma = split_sense(node.label)[0].lower()
            alike = [token for token in parse.tokens if token.text.lower() == lemma]
            if node.kind is Kind.CONCEPT and len(alike) == 1:
                hits.append(node.span == (alike[0].start, alike[0].end))
    return {"nodes": len(hits), "aligned_to_it": round(sum(hits) / max(len(hits), 1), 4)}


def calibration(parses: Sequence[Parse], golds: Sequence[str]) -> dict[str, dict[str, float]]:
    judged = outcomes([parse.numbered() for parse in parses], golds)
    return {
        name: {
            "count": len(each.right),
            "right": round(each.right.mean(), 4),
            "confidence": round(each.confidence.mean(), 4),
            "ece": round(expected_calibration_error(each.confidence, each.right), 4),
        }
        for name, each in zip(("nodes", "edges"), judged, strict=True)
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("gold", nargs="+", metavar="GOLD")
    options.add_argument("--limit", type=int, metavar="N", help="a sample of each file")
    options.add_argument("--no-batch-check", action="store_true", help="skip parsing one by one")
    arguments.add_model_arguments(options, extras=False)
    args = options.parse_args()
    parser = arguments.ModelChoice.of(args).load()
    for path in args.gold:
        entries = list(read_entries(path))
        if args.limit and args.limit < len(entries):
            entries = random.Random(0).sample(entries, args.limit)
        texts = [str(entry.sentence) for entry in entries]
        parses = parser.parse(texts, alignments=True, confidence=True)
        result = {
            "file": path,
            "sentences": len(texts),
            "alignment": alignment(parses),
            "calibration": calibration(parses, [entry.text for entry in entries]),
        }
        if not args.no_batch_check:
            pairs = zip(texts, parser.parse(texts), strict=True)
            result["changed_when_alone"] = sum(parser.parse(t).penman != p.penman for t, p in pairs)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
