"""The examples in README.md and docs/ run, page by page and in order.

Each page gets an empty folder that has `fixtures` and `training_configs` in it.

- A `python` block is executed, or run by doctest if it starts with `>>>`. A page's blocks share
  their variables.
- An `sh` block must succeed. So must each `$ ` command of a `console` block, and print what
  follows it, where `...` stands for anything.
- Blocks that install, or that call make, pytest or a benchmark, are left to CI.

A comment on the line before a block changes this:

    <!-- test: skip needs a cluster -->    never run; say why
    <!-- test: corpora -->                 run only if AMR_GS_DATA names the public corpora
    <!-- test: slow -->                    as corpora, and only if AMR_GS_SLOW is set too
    <!-- test: any-output -->              run, but do not compare what is printed
    <!-- test: file NAME -->               save the block, in any language, as NAME

Anywhere, `<!-- test: run COMMAND -->` runs a command that the reader does not see.
"""

import doctest
import os
import re
import subprocess
import sys
import textwrap
import types
from dataclasses import dataclass
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
PAGES = sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/**/*.md")])

BLOCK = re.compile(
    r"<!-- test: run (?P<hidden>.*?) -->"
    r"|(?:<!-- test: (?P<mark>[^\s]+) ?(?P<detail>[^\n]*?) ?-->\s*?)?"
    r"^(?P<fence> *```+)(?P<language>\w*)\n(?P<code>.*?)^(?P=fence)$",
    re.DOTALL | re.MULTILINE,
)
LEFT_TO_CI = re.compile(
    r"\bpip3? install|\bgit clone|^(\$ )?(\w+=\S+ )*(make|pytest|\.ci/run)\b|\bbenchmarks\b"
    r"|spacy download|\b(apt|apt-get|micromamba|uv) ",
    re.MULTILINE,
)
MARKS = (None, "skip", "corpora", "slow", "any-output", "file")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    code: str
    mark: str | None = None
    detail: str = ""


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in BLOCK.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        place = f"{page.name}:{line}"
        if match["hidden"]:
            yield Block(place, "sh", match["hidden"])
        else:
            code = textwrap.dedent(match["code"])
            yield Block(place, match["language"], code, match["mark"], match["detail"])


def is_wanted(block):
    assert block.mark in MARKS, f"{block.place}: unknown mark {block.mark}"
    needs = {"corpora": ["AMR_GS_DATA"], "slow": ["AMR_GS_DATA", "AMR_GS_SLOW"]}
    if block.mark == "skip" or not all(map(os.environ.get, needs.get(block.mark, []))):
        return False
    if block.language in ("sh", "bash", "shell", "console"):
        return block.mark == "file" or not LEFT_TO_CI.search(block.code)
    return block.mark == "file" or block.language in ("python", "pycon")


def shell(block, command):
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, f"{block.place}: {command}\n{done.stderr[-3000:]}"
    return done.stdout


def run(block, namespace):
    compared = block.mark != "any-output"
    if block.mark == "file":
        Path(block.detail).parent.mkdir(parents=True, exist_ok=True)
        Path(block.detail).write_text(block.code, encoding="utf-8")
    elif block.code.startswith(">>>"):
        test = doctest.DocTestParser().get_doctest(block.code, {}, block.place, None, 0)
        test.globs = namespace
        for example in test.examples:
            example.want = example.want if compared else "..."
        failed, _ = doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False)
        assert not failed, f"{block.place}: see the captured output"
    elif block.language in ("python", "pycon"):
        exec(compile(block.code, block.place, "exec"), namespace)
    elif block.language == "console":
        for step in re.split(r"^\$ ", block.code, flags=re.MULTILINE)[1:]:
            command, wanted = re.split(r"(?<!\\)\n", step, maxsplit=1)
            printed = shell(block, command)
            same = doctest.OutputChecker().check_output(wanted, printed, LOOSELY)
            assert same or not compared or not wanted, f"{block.place}: it printed\n{printed}"
    else:
        shell(block, block.code)


def run_page(page, folder, monkeypatch):
    """Returns how many blocks ran."""
    for name in ("fixtures", "training_configs"):
        (folder / name).symlink_to(REPOSITORY / name)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    wanted = [block for block in blocks(page) if is_wanted(block)]
    for block in wanted:
        run(block, vars(module))
    return len(wanted)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    if not run_page(page, tmp_path, monkeypatch):
        pytest.skip("the page has no example that can run here")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("```sh\nfalse\ntrue\n```", False),
        ("```console\n$ echo a\nb\n```", False),
        ("```python\n>>> 1 + 1\n3\n```", False),
        ("<!-- test: skip why -->\n```sh\nfalse\n```", True),
        ("<!-- test: file a.txt -->\n```\nb\n```\n```console\n$ cat a.txt\nb\n```", True),
        ("<!-- test: run touch a -->\n```sh\nls a\n```", True),
        ("```python\nx = 2\n```\n```python\n>>> x\n2\n```", True),
    ],
)
def test_a_wrong_example_is_noticed(text, passes, tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text(text)
    try:
        run_page(page, tmp_path, monkeypatch)
    except AssertionError:
        assert not passes
    else:
        assert passes
