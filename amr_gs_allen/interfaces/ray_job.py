"""Parsing a corpus into shards with Ray Data.

Only this process touches files, so a cluster needs no shared disk. It reads the input into Ray's
object store, which spills to disk, and writes each finished shard in one step under a name that
its place in the input decides. Ray runs a dead worker's shard again, so each is written once.
"""

import logging
import os
import pickle
import secrets
import site
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from more_itertools import chunked

from amr_gs_allen.errors import AmrError
from amr_gs_allen.interfaces.arguments import ModelChoice
from amr_gs_allen.interfaces.formats import Format
from amr_gs_allen.interfaces.loading import find_archive
from amr_gs_allen.interfaces.sources import Item
from amr_gs_allen.interfaces.workers import ParseJob, Written, usable_cores

_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}


@dataclass(frozen=True)
class Shard:
    number: int
    items: list[Item]


def check_installed() -> None:
    if not find_spec("ray") or not find_spec("pyarrow"):
        raise AmrError("this command needs Ray: install amr-gs-allen with its [ray] extra")


@contextmanager
def connected(address: str | None, cores: int | None = None) -> Iterator[None]:
    """Join the cluster at `address`, or run a private Ray on this machine."""
    with tempfile.TemporaryDirectory() as home, _environment({} if address else _private(home)):
        import ray

        if address:
            try:
                ray.init(address, **_QUIET)
            except (ConnectionError, RuntimeError, ValueError) as error:
                raise AmrError(f"cannot join the Ray cluster at {address}: {error}") from error
        else:
            if ray._private.ray_constants.ENABLE_RAY_CLUSTER:
                raise AmrError("Ray was imported too early to be kept on loopback: give an address")
            ray.init("local", num_cpus=cores or usable_cores(), include_dashboard=False, **_QUIET)
        try:
            yield
        finally:
            ray.shutdown()


def parse_shards(
    shards: Iterable[Shard], model: ModelChoice, format_: Format, workers: int | None = None
) -> Iterator[tuple[int, list[Written]]]:
    """Each shard's number and entries, as they are finished. By default each CPU or GPU works."""
    import pyarrow
    import ray
    import ray.data

    blocks = [ray.put(pyarrow.table({"shard": [pickle.dumps(shard)]})) for shard in shards]
    if not blocks:
        return
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    resources = ray.cluster_resources()
    device = model.device or "auto"
    on_gpu = device != "cpu" and (device != "auto" or resources.get("GPU", 0) >= 1)
    kind = "GPU" if on_gpu else "CPU"
    most = min(workers or int(resources.get(kind, 0)), len(blocks))
    if not most:
        raise AmrError(f"the Ray cluster has no {kind}")
    archive = Path(find_archive(model.archive))
    packed = ray.put(archive.read_bytes()) if archive.is_file() else None
    dataset = ray.data.from_arrow_refs(blocks).map_batches(
        _Worker,
        fn_constructor_args=(replace(model, device="cuda" if on_gpu else "cpu"), [packed], format_),
        compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=most, max_size=most),
        batch_size=None,
        num_cpus=1,
        num_gpus=int(on_gpu),
    )
    try:
        for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(pickle.loads, batch["entries"])
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise AmrError(f"the Ray job failed, and --resume goes on from here: {cause}") from error


class _Worker:
    """`packed` holds a reference to the archive's bytes, or `None` if workers can find it."""

    def __init__(self, model: ModelChoice, packed: list[Any], format_: Format) -> None:
        import ray

        with tempfile.TemporaryDirectory() as folder:
            if packed[0] is not None:
                archive = Path(folder, "model.tar.gz")
                archive.write_bytes(ray.get(packed[0]))
                model = replace(model, archive=str(archive))
            self._job = ParseJob(model.load(threads=1), format_)

    def __call__(self, batch: dict[str, Any]) -> Any:
        import pyarrow

        finished = []
        for shard in map(pickle.loads, batch["shard"]):
            windows = chunked(shard.items, self._job.parser.window)
            entries = [entry for window in windows for entry in self._job(window)]
            finished.append(pickle.dumps((shard.number, entries)))
        return pyarrow.table({"entries": finished})


def _private(home: str) -> dict[str, str]:
    """The settings that keep a local Ray to this machine."""
    # Even with usage statistics off, Ray asks the clouds' metadata services where it is running,
    # unless it finds this file in the home folder.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
    # Ray's processes know each other by this token. Making it here spares a line of Ray's log.
    token = Path(home, ".ray", "auth_token")
    token.parent.mkdir(mode=0o700)
    token.touch(mode=0o600)
    token.write_text(secrets.token_hex(32))
    return {
        "HOME": home,
        "USERPROFILE": home,
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too, this binds Ray to loopback.
    }


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
