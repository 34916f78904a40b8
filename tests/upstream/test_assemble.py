import difflib
import random
import runpy
from pathlib import Path

import pytest

ASSEMBLE = runpy.run_path(str(Path(__file__).parents[2] / "upstream" / "assemble.py"))


@pytest.mark.parametrize("context", [0, 1, 3])
def test_a_patch_turns_the_old_text_into_the_new(tmp_path, context):
    rng = random.Random(context)
    for _ in range(100):
        old, new = (rng.choices(["a\n", "b\n", "\n", "-c\n"], k=rng.randrange(12)) for _ in "12")
        diff = difflib.unified_diff(old, new, "a/f.py", "b/f.py", n=context)
        (tmp_path / "p").write_text("A reason.\n\n" + "".join(diff))
        files = {"f.py": "".join(old)}
        ASSEMBLE["apply_patch"](tmp_path / "p", files)
        assert files == {"f.py": "".join(new)}


def test_a_patch_that_does_not_fit_stops_the_build(tmp_path):
    (tmp_path / "p").write_text("--- a/f.py\n+++ b/f.py\n@@ -1 +1 @@\n-a\n+b\n")
    with pytest.raises(SystemExit, match="does not fit f.py at line 1"):
        ASSEMBLE["apply_patch"](tmp_path / "p", {"f.py": "c\n"})


def test_offline_wheels_must_be_there_and_match_their_pins(tmp_path, monkeypatch):
    monkeypatch.setenv("AMR_GS_WHEELS", str(tmp_path))
    with pytest.raises(SystemExit, match="is missing"):
        ASSEMBLE["fetch"](tmp_path / "cache")
    (tmp_path / "allennlp-2.10.1-py3-none-any.whl").write_bytes(b"something else")
    with pytest.raises(SystemExit, match="sha256"):
        ASSEMBLE["fetch"](tmp_path / "cache")
