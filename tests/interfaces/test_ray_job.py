import contextlib
import ipaddress
import os
import subprocess
import sys
import time
from importlib.util import find_spec

import psutil
import pytest

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.errors import InputError
from amr_gs_allen.interfaces.cli import main
from amr_gs_allen.interfaces.commands.parse_corpus import ShardFolder
from amr_gs_allen.interfaces.formats import FORMATS
from amr_gs_allen.interfaces.sources import Source
from amr_gs_allen.predictors.result import Parse

needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="the ray extra is not installed")


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@needs_ray
def test_each_sentence_comes_once_though_a_worker_is_killed(tiny_archive, parser, tmp_path):
    sentences = [f"Room {number} is free." for number in range(240)]
    (tmp_path / "in").write_text("\n".join(sentences))
    out = tmp_path / "out"
    command = [sys.executable, "-m", "amr_gs_allen.interfaces.cli", "parse-corpus", "-o", out]
    command += ["-i", tmp_path / "in", "--model", tiny_archive, "--precision=fp32", "--device=cpu"]
    job = psutil.Popen([*command, "--workers=1", "--shard-size=4"], stderr=subprocess.DEVNULL)
    try:
        while not list(out.glob("part-*")):
            assert job.poll() is None
            time.sleep(0.01)
        (worker,) = [each for each in job.children(recursive=True) if "MapWorker" in each.name()]
        worker.kill()
        assert len(list(out.glob("part-*"))) < 60
        sockets = []
        for process in (job, *job.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                sockets += process.net_connections()
        assert sockets and all(is_loopback(socket.laddr.ip) for socket in sockets)
        assert job.wait(timeout=300) == 0
    finally:
        if job.poll() is None:
            job.kill()
    entries = list(read_entries(out))
    assert [entry.sentence for entry in entries] == sentences
    assert [entry.text for entry in entries[:4]] == [p.penman for p in parser.parse(sentences[:4])]
    assert len(os.listdir(out)) == 60


def test_resuming_takes_only_the_missing_shards_of_the_same_job(tmp_path):
    source, format_ = Source(text="a\nb\nc\nd\ne"), FORMATS["jsonl"]
    entries = [format_.entry(item, Parse(item.text, penman="(a / b)")) for item in source.items()]
    (tmp_path / "part-000001.jsonl").write_text("".join(entries[2:4]))

    def left(size, format_=format_):
        shards = ShardFolder(tmp_path, format_).unfinished(source, size, lambda count: None)
        return [(shard.number, [item.text for item in shard.items]) for shard in shards]

    assert left(2) == [(0, ["a", "b"]), (2, ["e"])]
    for other in ((3,), (5,), (2, FORMATS["penman"])):
        with pytest.raises(InputError, match="cannot resume"):
            left(*other)


@needs_ray
def test_shards_are_not_overwritten(tiny_archive, tmp_path, capsys):
    (tmp_path / "part-000000.txt").write_text("Go.\n")
    arguments = ["-i", tmp_path / "part-000000.txt", "-o", tmp_path, "--model", tiny_archive]
    assert main(["parse-corpus", *map(str, arguments)]) == 2
    assert "already holds shards" in capsys.readouterr().err
