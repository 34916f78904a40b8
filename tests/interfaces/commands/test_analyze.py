from pathlib import Path

import pytest

from amr_gs_allen.interfaces.cli import main

pytest.importorskip("matplotlib")

GOLD = """# ::snt The boy sleeps.
(s / sleep-01 :ARG0 (b / boy))

# ::snt The girl wants to go.
(w / want-01 :ARG0 (g / girl) :ARG1 (g2 / go-02 :ARG0 g))
"""


@pytest.fixture
def analyze(tmp_path, monkeypatch, capsys):
    """Runs the command beside `gold.txt`, and gives its status, table rows and messages."""
    monkeypatch.chdir(tmp_path)
    Path("gold.txt").write_text(GOLD)

    def run(*arguments):
        status = main(["analyze", *map(str, arguments)])
        out, err = capsys.readouterr()
        lines = [line for line in out.splitlines() if line.startswith("|")]
        return status, [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines], err

    return run


def test_rounds_from_prediction_files(analyze):
    Path("one-a.txt").write_text(GOLD.replace("/ boy", "/ cat"))
    Path("one-b.txt").write_text(GOLD.replace("/ girl", "/ cat"))
    status, rows, _ = analyze("rounds", "gold.txt", "2=gold.txt", "1=one-*.txt", "--lengths", 3)
    assert status == 0
    assert rows[0][2:] == ["all (n = 2)", "1 to 3 words (n = 1)", "over 3 words (n = 1)"]
    scores = [[*row[:2], row[2].split()[0]] for row in rows[2:]]
    assert scores == [["1", "2", "90.9"], ["2", "1", "100.0"], ["2 minus 1", "", "+9.1"]]
    assert Path("rounds.png").read_bytes().startswith(b"\x89PNG")


def test_rounds_from_archives(analyze, tiny_archive):
    status, varied, _ = analyze("rounds", "gold.txt", tiny_archive, "--vary", 1, 2)
    assert status == 0 and [row[0] for row in varied[2:]] == ["1", "2", "2 minus 1"]
    status, trained, _ = analyze("rounds", "gold.txt", f"2={tiny_archive}")
    assert status == 0 and trained[2] == varied[3]


def test_beam(analyze, tiny_archive):
    status, rows, _ = analyze("beam", "gold.txt", tiny_archive, "--sizes", 2, 1, "--plot", "b.svg")
    assert status == 0 and [row[0] for row in rows[2:]] == ["1", "2"]
    assert "<svg" in Path("b.svg").read_text()


def test_attention(analyze, tiny_archive):
    status, rows, _ = analyze("attention", "The boy sleeps.", tiny_archive)
    assert status == 0 and Path("attention.png").exists()
    assert rows[3][1:3] == ["relation", "(dummy) (1.00)"] and rows[-2][0].endswith("(end)")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["rounds", "gold.txt", "gold.txt"], "is not ROUNDS=PATH"),
        (["rounds", "gold.txt", "1=gold.txt", "2=gold.txt"], "given twice"),
        (["rounds", "gold.txt", "1=."], "is a folder"),
        (["rounds", "gold.txt", "1=swapped.txt"], "out of step"),
        (["rounds", "gold.txt", "1=gold.txt", "--plot", "gold.txt"], "must end in .png"),
        (["beam", "gold.txt", "m.tar.gz", "--plot", "no/b.png"], "no such folder"),
        (["beam", "gold.txt", "m.tar.gz", "--sizes", "0"], "at least 1"),
        (["beam", "gold.txt", "m.tar.gz"], "no such model archive"),
        (["attention", " ", "m.tar.gz"], "empty"),
        (["attention", "a " * 1001, "m.tar.gz"], "the limit is 1,000"),
    ],
)
def test_mistakes_get_one_line(analyze, arguments, message):
    Path("swapped.txt").write_text("\n\n".join(GOLD.split("\n\n")[::-1]))
    status, rows, error = analyze(*arguments)
    assert (status, rows, error.count("\n")) == (2, [], 1) and message in error
