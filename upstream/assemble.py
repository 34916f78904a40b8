"""Turn the pinned AllenNLP wheels and our patches into source trees that setup.py packages."""

import hashlib
import os
import re
import subprocess
import sys
import zipfile
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
OFFLINE_VARIABLE = "AMR_GS_WHEELS"
_PIN = re.compile(r"(\S+)==(\S+) --hash=sha256:(\w+)")
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \S+ @@.*\n", re.MULTILINE)


def assemble(target: Path) -> None:
    """Make `target` hold exactly the patched packages and their licence.

    Only files that differ are touched, so an editable install keeps working meanwhile.
    """
    files = unpack(fetch(target.parent / "wheels"))
    for patch in sorted((HERE / "patches").glob("*.patch")):
        apply_patch(patch, files)
    for name, text in files.items():
        path = target / name
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    for path in target.rglob("*.py"):
        if path.relative_to(target).as_posix() not in files:
            path.unlink()


def fetch(cache: Path) -> list[Path]:
    """The verified wheels, from the offline folder if one is named, else from pip's index."""
    pins = HERE / "wheels.txt"
    offline = os.environ.get(OFFLINE_VARIABLE)
    folder = Path(offline) if offline else cache
    digests = {
        folder / f"{name.replace('-', '_')}-{version}-py3-none-any.whl": digest
        for name, version, digest in _PIN.findall(pins.read_text(encoding="utf-8"))
    }
    if not offline and not all(wheel.exists() for wheel in digests):
        options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--dest={folder}", f"-r{pins}"]
        if subprocess.run([sys.executable, "-m", "pip", "download", *options]).returncode:
            raise SystemExit(
                f"Could not download the wheels in {pins}. To build offline, "
                f"put them in a folder and name it in {OFFLINE_VARIABLE}."
            )
    for wheel, digest in digests.items():
        if not wheel.exists():
            raise SystemExit(f"{wheel} is missing")
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != digest:
            raise SystemExit(f"{wheel} does not have the sha256 pinned in {pins}")
    return list(digests)


def unpack(wheels: list[Path]) -> dict[str, str]:
    """The text of each file that files.txt selects, and each licence inside its package."""
    lines = (HERE / "files.txt").read_text(encoding="utf-8").splitlines()
    rules = [line for line in lines if line and not line.startswith("#")]
    files = {}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                matches = [rule for rule in rules if fnmatchcase(name, rule.removeprefix("!"))]
                if name.endswith(".dist-info/LICENSE"):
                    files[f"{name.split('-')[0]}/LICENSE"] = archive.read(name).decode()
                elif matches and not matches[-1].startswith("!"):
                    files[name] = archive.read(name).decode().replace("\r\n", "\n")
    return files


def apply_patch(patch: Path, files: dict[str, str]) -> None:
    """Apply a unified diff to `files`. The sources are pinned, so each hunk must fit exactly."""
    text = patch.read_text(encoding="utf-8")
    _reason, *sections = re.split(r"^--- \S+\n\+\+\+ b/(\S+)\n", text, flags=re.MULTILINE)
    for name, diff in zip(sections[::2], sections[1::2], strict=True):
        lines = files.get(name, "").splitlines(keepends=True)
        _, *parts = _HUNK.split(diff)
        hunks = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
        for first, count, body in reversed(hunks):
            rows = body.splitlines(keepends=True)
            old = [row[1:] for row in rows if row[0] != "+"]
            start = int(first) - (count != "0")  # An empty range names the line before it.
            if lines[start : start + len(old)] != old:
                raise SystemExit(f"{patch.name} does not fit {name} at line {first}")
            lines[start : start + len(old)] = [row[1:] for row in rows if row[0] != "-"]
        files[name] = "".join(lines)


if __name__ == "__main__":
    assemble(HERE / "build" / "src")
