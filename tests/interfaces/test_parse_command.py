import gzip
import json
import os
import signal
import subprocess
import sys
import time

import penman
import psutil
import pytest

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.interfaces import workers
from amr_gs_allen.interfaces.arguments import ModelChoice
from amr_gs_allen.interfaces.cli import main

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")


@pytest.fixture
def parse(parser, tiny_archive, tmp_path, monkeypatch, capfd):
    """Run the command here, in an empty folder, with the model that is loaded already."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AMR_GS_MODEL", str(tiny_archive))
    monkeypatch.setattr(ModelChoice, "load", lambda self, threads: parser)

    def run(*arguments):
        return main(["parse", "--workers=1", *map(str, arguments)]), *capfd.readouterr()

    return run


@pytest.fixture
def start(tiny_archive):
    """Start the command in a process of its own, with two workers."""
    started = []

    def run(*arguments):
        command = [sys.executable, "-m", "amr_gs_allen.interfaces.cli", "parse", "--workers=2"]
        command += ["--model", tiny_archive, "--device=cpu", "--precision=fp32", *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        # A background job, as CI may be, hands on an ignored SIGINT.
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen(command, encoding="utf-8", start_new_session=True, **pipes))
        return started[-1]

    yield run
    for process in started:
        process.kill()


def test_entries_are_the_apis_graphs_and_keep_their_sentences(parse, parser, awkward_file, awkward):
    assert parse("-i", awkward_file, "-o", "out") == (0, "", "")
    entries = list(read_entries("out"))
    assert [entry.sentence for entry in entries] == awkward
    assert [entry.text for entry in entries] == [each.penman for each in parser.parse(awkward)]
    assert len(penman.load("out", encoding="utf-8")) == len(awkward)


def test_how_a_file_was_saved_changes_nothing(parse, tmp_path):
    (tmp_path / "clean").write_bytes(b"It rains.\n\n \nWe stay.\n")
    (tmp_path / "odd.gz").write_bytes(gzip.compress(b"\xef\xbb\xbfIt rains.\r\n\r\n\r\nWe stay."))
    result = parse("-i", "clean", "--format=jsonl")
    assert result == parse("-i", "odd.gz", "--format=jsonl")
    assert [json.loads(line)["line"] for line in result[1].splitlines()] == [1, 4]


def test_a_corpus_keeps_its_ids(parse, tmp_path):
    (tmp_path / "in").write_text("# ::id a.1\n# ::snt Go.\n(g / go-02)\n\n# ::snt No.\n(n / no")
    assert parse("--amr-corpus", "-i", "in", "-o", "out.jsonl")[0] == 0
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(each["id"], each["sentence"]) for each in records] == [("a.1", "Go."), ("2", "No.")]


def test_a_line_past_the_limit_gets_an_error_entry(parse, tmp_path):
    (tmp_path / "in").write_text("Go.\n" + "word " * 1001 + "\nStop.\n")
    status, _, complaints = parse("-i", "in", "-o", "out")
    assert status == 1 and complaints.startswith(
        "amr-gs: error: in:2: the sentence has 1,001 words"
    )
    assert ["error" in entry.metadata for entry in read_entries("out")] == [False, True, False]
    assert parse("-i", "in", "-o", "out", "--resume")[0] == 1


@pytest.mark.parametrize("format_", ["penman", "jsonl"])
def test_resuming_gives_the_file_of_an_unbroken_run(parse, format_, tmp_path):
    (tmp_path / "in").write_text("Go.\nIt rains.\n\nStop.\n")
    arguments = ["-i", "in", "-o", "out", "--format", format_, "--resume"]
    assert parse(*arguments)[0] == 0
    whole = (tmp_path / "out").read_bytes()
    for size in (3, len(whole) // 2, len(whole) - 1, len(whole)):
        os.truncate("out", size)
        assert parse(*arguments) == (0, "", "")
        assert (tmp_path / "out").read_bytes() == whole


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-i", "absent"], "absent: no such file"),
        (["-i", "latin"], "latin:2: not UTF-8"),
        (["-i", "wide"], "UTF-16"),
        (["-i", "blank"], "has no sentences"),
        (["-i", "out.txt"], "also an input"),
        (["-i", "link"], "also an input"),
        (["-i", "."], "is a folder"),
        (["out.txt"], "use -i out.txt"),
        (["Go.", "-i", "blank"], "not both"),
        (["Go\udcff"], "not UTF-8"),
        (["Go.", "--model", "absent"], "no such model archive"),
        (["Go.", "--model", "out.txt"], "also an input"),
        (["Go.", "--beam-size", "0"], "at least 1"),
        (["Go.", "--resume"], "cannot resume"),
        (["Go.", "-o", "absent/out"], "no folder"),
    ],
)
def test_a_mistake_is_one_line_and_destroys_nothing(parse, arguments, message, tmp_path):
    (tmp_path / "out.txt").write_text("precious\n")
    (tmp_path / "link").symlink_to("out.txt")
    (tmp_path / "latin").write_bytes(b"Go.\nCaf\xe9\n")
    (tmp_path / "wide").write_bytes("Go now.\n".encode("utf-16-le"))
    (tmp_path / "blank").write_text("\n")
    status, printed, complaints = parse("-o", "out.txt", *arguments)
    (line,) = complaints.splitlines()
    assert (status, printed) == (2, "") and message in line
    assert (tmp_path / "out.txt").read_text() == "precious\n"


def test_omp_num_threads_limits_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert workers.usable_cores() == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "100000")
    assert 1 <= workers.usable_cores() <= os.cpu_count()


def ask(process, sentences):
    process.stdin.write("".join(f"{sentence}\n" for sentence in sentences))
    process.stdin.flush()
    return [json.loads(process.stdout.readline()) for _ in sentences]


@linux_only
def test_a_pipe_is_answered_as_it_goes_and_workers_die_with_the_command(start, parser, awkward):
    process = start("--format=jsonl")
    assert ask(process, ["Go."])[0]["sentence"] == "Go."
    assert not psutil.Process(process.pid).children()
    answers = ask(process, awkward)
    assert [each["penman"] for each in answers] == [each.penman for each in parser.parse(awkward)]
    assert ask(process, ["Stop."])[0]["line"] == len(awkward) + 2
    children = psutil.Process(process.pid).children()
    assert len(children) == 2
    process.kill()
    assert process.communicate(timeout=30) == ("", "")  # The workers hold these pipes open too.


@linux_only
def test_ctrl_c_is_quiet_and_keeps_what_was_finished(start, parse, tmp_path):
    lines = [f"Room {number} is free.\n" for number in range(40)]
    process = start("-o", tmp_path / "out")
    process.stdin.write("".join(lines[:30]))
    process.stdin.flush()
    while not (tmp_path / "out").exists() or (tmp_path / "out").read_text().count("::id") < 30:
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.wait(timeout=30), process.stderr.read()) == (130, "")
    (tmp_path / "in").write_text("".join(lines))
    assert parse("-i", "in", "-o", "out", "--resume")[0] == 0
    assert [f"{entry.sentence}\n" for entry in read_entries("out")] == lines
