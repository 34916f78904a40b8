"""Many real and awkward lines give as many valid graphs, in flat memory, despite a kill.

    python -m benchmarks.robustness [--lines N] [--ray] [options of amr-gs parse]

`amr-gs parse` is killed a tenth of the way through, and resumed. With `--ray`, one of
`amr-gs parse-corpus`'s workers is killed half-way. Real sentences come from AMR_GS_DATA.
"""

import argparse
import contextlib
import json
import logging
import logging.handlers
import random
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice, zip_longest
from pathlib import Path

import penman
import psutil
import smatch

from amr_gs_allen.amr.corpus import Entry, read_entries
from amr_gs_allen.amr.limits import text_refusal
from amr_gs_allen.errors import AmrError
from amr_gs_allen.textio import read_lines
from benchmarks import places
from benchmarks.processes import script

_AWKWARD_EVERY = 5
_LONG_EVERY = 10_000
_LONG_WORDS = 900


def make_lines(count: int) -> list[str]:
    """Every fifth line is awkward. Many hold a new word, which an unbounded cache would keep."""
    rng = random.Random(0)
    files = sorted(places.corpus("bio", "dev").parent.parent.glob("*/*.txt"))
    found = {entry.sentence for file in files for entry in read_entries(file)}
    real = sorted(text for text in found if text and text.strip() and not text_refusal(text))
    rng.shuffle(real)
    cases = [line for _, line in read_lines(places.REPOSITORY / "fixtures/parsing/awkward.txt")]
    lines = list(islice(cycle(real), count))
    for index in range(0, count, _AWKWARD_EVERY):
        lines[index] = _awkward(lines[index], cases, rng)
    for index in range(_LONG_EVERY // 2, count, _LONG_EVERY):
        lines[index] = " ".join(" ".join(rng.choices(real, k=200)).split()[:_LONG_WORDS])
    return lines


def _awkward(sentence: str, cases: list[str], rng: random.Random) -> str:
    def noise(length: int) -> str:
        codes = (rng.randrange(rng.choice([0x80, 0x3000, 0x20000])) for _ in range(length))
        return "".join(chr(code) for code in codes if code != 10 and not 0xD800 <= code < 0xE000)

    words = sentence.split()
    at = rng.randrange(len(words))
    return rng.choice(
        [
            rng.choice(cases),
            f"{rng.choice(cases)} {sentence}",
            f"x{noise(rng.randint(0, 40))}x",
            " ".join([*words[:at], f"x{noise(5)}x", *words[at:]]),
            " ".join([*words[:at], f"w{rng.getrandbits(48):x}", *words[at:]]),
            unicodedata.normalize("NFD", sentence.upper().replace("E", "É")),
            "\xa0".join(words).replace("'", "’"),
            "".join(rng.choices('()/:~"\\#-,', k=rng.randint(1, 20))),
        ]
    )


def faults(entries: Iterator[Entry], lines: list[str]) -> Counter[str]:
    """How many entries are `valid`, and how many have each kind of fault."""
    warnings = logging.handlers.BufferingHandler(sys.maxsize)
    logging.getLogger("penman").addHandler(warnings)
    counts: Counter[str] = Counter()
    for number, (entry, line) in enumerate(zip_longest(entries, lines), 1):
        warnings.buffer.clear()
        fault = _fault(entry, line, number) or ("penman warns" if warnings.buffer else None)
        if fault and not counts[fault]:
            print(f"line {number}: {fault}: {line!r:.200}", file=sys.stderr)
        counts[fault or "valid"] += 1
    return counts


def _fault(entry: Entry | None, line: str | None, number: int) -> str | None:
    if entry is None or line is None:
        return "missing or surplus"
    if entry.id != str(number) or entry.sentence != line.strip(" \t"):
        return "out of step"
    try:
        entry.tree()
        if penman.encode(penman.decode(entry.text), indent=4) != entry.text:
            return "penman changes it"
    except (AmrError, penman.PenmanError, RecursionError):
        return "no readable graph"
    if smatch.amr.AMR.parse_AMR_line(" ".join(entry.text.split("\n"))) is None:
        return "smatch cannot read it"
    return None


def _megabytes(process: psutil.Process) -> float:
    """Of a process and its children, with the pages that they share counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            memory = each.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**20


def _progress(job: psutil.Popen, output: Path) -> Iterator[int]:
    """While the job runs, how many entries it has written."""
    done, read = 0, Counter[Path]()
    while job.poll() is None:
        for file in output.glob("part-*") if output.is_dir() else output.parent.glob(output.name):
            with file.open("rb") as stream:
                stream.seek(read[file])
                new = stream.read()
            read[file] += len(new)
            done += new.count(b"\n\n")
        yield done
        time.sleep(0.5)


def killed_and_resumed(arguments: list[str], output: Path, count: int) -> dict[str, object]:
    command = [script("amr-gs"), "parse", *arguments]
    first = psutil.Popen(command)
    killed_at = next((done for done in _progress(first, output) if done >= count / 10), None)
    if killed_at is None:
        raise SystemExit("The run ended before it could be killed: use more --lines.")
    first.kill()
    first.wait()
    peaks: dict[int, float] = {}
    second = psutil.Popen([*command, "--resume"])
    for done in _progress(second, output):
        tenth = min(10 * done // count, 9)
        peaks[tenth] = max(peaks.get(tenth, 0), _megabytes(second))
    memory = {f"{10 * tenth}%": round(peak) for tenth, peak in peaks.items()}
    return {"killed_at": killed_at, "status": second.wait(), "peak_megabytes_from": memory}


def worker_killed(arguments: list[str], output: Path, count: int) -> dict[str, object]:
    size = str(min(2000, max(count // 20, 1)))
    job = psutil.Popen([script("amr-gs"), "parse-corpus", "--shard-size", size, *arguments])
    killed_at = next((done for done in _progress(job, output) if done >= count / 2), None)
    if killed_at is None:
        raise SystemExit("The job ended before a worker could be killed: use more --lines.")
    next(each for each in job.children(recursive=True) if "MapWorker" in each.name()).kill()
    return {"killed_at": killed_at, "status": job.wait()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--ray", action="store_true")
    args, passed_on = parser.parse_known_args()
    lines = make_lines(args.lines)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.txt"), Path(folder, "out")
        source.write_bytes("".join(f"{line}\n" for line in lines).encode())
        start = time.perf_counter()
        arguments = ["-i", str(source), "-o", str(output), *passed_on]
        result = (worker_killed if args.ray else killed_and_resumed)(arguments, output, len(lines))
        result["seconds"] = round(time.perf_counter() - start)
        counts = faults(read_entries(output), lines)
    print(json.dumps({"lines": len(lines), "distinct": len(set(lines)), **counts, **result}))
    return int(counts != Counter(valid=len(lines)) or result["status"] != 0)


if __name__ == "__main__":
    sys.exit(main())
