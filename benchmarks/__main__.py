"""Measure the parser against its peers, and print Markdown tables.

Corpora come from AMR_GS_DATA. Both sides' weights are trained once and kept in
AMR_GS_BENCH_CACHE (default ~/.cache/amr-gs-bench). The peer needs amrlib and spaCy's
en_core_web_sm; without them its columns are left out.
"""

import argparse
import platform
import sys
import time
from importlib.metadata import version

from benchmarks import interfaces, models
from benchmarks.bench import Bench
from benchmarks.processes import Failed, Skipped

MEASUREMENTS = {
    measure.__name__.replace("_", "-"): measure
    for measure in (
        models.little_prince,
        models.bio,
        models.thousands,
        models.scaling,
        models.training,
        models.products,
        models.bart,
        models.gpu,
        interfaces.start_up,
        interfaces.interfaces,
        interfaces.cores,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="sample the slow sides")
    names = ", ".join(MEASUREMENTS)
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, metavar="NAME", help=names)
    parser.add_argument("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    parser.add_argument("--threads", type=int, default=1, help="for every side (default 1)")
    parser.add_argument(
        "--precision", choices=("fp32", "bf16", "int8"), help="for our side's parsing tables"
    )
    parser.add_argument("--no-peer", action="store_true", help="measure our side alone")
    options = parser.parse_args()
    bench = Bench(
        options.quick, options.device, options.threads, options.precision, not options.no_peer
    )
    print(
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, "
        f"torch {version('torch')}, device {bench.device}, threads {bench.threads}, "
        f"precision {bench.precision or 'default'}, {'quick' if bench.quick else 'full'} run, "
        f"{'with' if bench.has_peer else 'without'} the peer.\n\n"
        "Ratios are by the wall clock, with the ratio by CPU time in brackets. Words are split "
        "at white space. Smatch leaves out `:wiki`. MB is a process's peak resident memory."
    )
    status = 0
    for name in options.only or MEASUREMENTS:
        print(f"\n## {name}\n\n{MEASUREMENTS[name].__doc__}\n", flush=True)
        start = time.perf_counter()
        try:
            print(MEASUREMENTS[name](bench), flush=True)
        except Skipped as reason:
            print(f"Skipped: {reason}.")
        except Failed as error:
            print(f"Failed:\n\n```\n{str(error).strip()}\n```")
            status = 1
        print(f"[{name} took {time.perf_counter() - start:.0f} s]", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
