import subprocess
import sys

import pytest

from amr_gs_allen.interfaces.cli import COMMANDS, main

AMR_GS = ["-m", "amr_gs_allen.interfaces.cli"]


@pytest.mark.parametrize("arguments", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", *AMR_GS, *arguments, "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "usage: amr-gs" in result.stdout and "argparse" in imported
    assert not imported & {"torch", "allennlp", "scipy", "spacy", "transformers"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required"),
        (["scroe"], "invalid choice"),
        (["score", "a"], "GOLD (see 'amr-gs score --help')"),
        (["score", "absent", "absent"], "absent: no such file"),
        (["score", "-", "-"], "standard input"),
    ],
)
def test_a_mistake_is_one_line(arguments, message, capsys):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("amr-gs: error: ") and message in line


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, ""),
        (
            PermissionError(13, "Permission denied", "out"),
            2,
            "amr-gs: error: out: Permission denied\n",
        ),
    ],
)
def test_a_command_that_is_cut_short(monkeypatch, capsys, error, status, message):
    def run(args):
        raise error

    monkeypatch.setattr("amr_gs_allen.interfaces.commands.score.run", run)
    assert (main(["score", "a", "b"]), capsys.readouterr().err) == (status, message)


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "gold").write_text("(a / cat)\n")
    command = [sys.executable, *AMR_GS, "score", "-", tmp_path / "gold"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"(a / cat)\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
