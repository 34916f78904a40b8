"""docs/reference.md lists the names that the package registers: all of them, and no others."""

import re
from pathlib import Path

from allennlp.common import Registrable

import amr_gs_allen.plugin  # noqa: F401

PACKAGE = Path(amr_gs_allen.plugin.__file__).parent
PAGE = Path(__file__).parents[1] / "docs" / "reference.md"


def documented():
    sections = re.split(r"^## ", PAGE.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    return sorted(
        (section.split()[0], name)
        for section in sections
        for name in re.findall(r"^\| `([^`]+)` \| \S", section, flags=re.MULTILINE)
    )


def registered():
    return sorted(
        (base.__name__, name)
        for base, names in Registrable._registry.items()
        for name, (subclass, _) in names.items()
        if subclass.__module__.startswith("amr_gs_allen.")
    )


def test_the_page_and_the_registries_agree():
    assert documented() == registered()


def test_the_plugin_imports_every_module_that_registers_a_name():
    sources = "\n".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    decorated = re.findall(r'^@(\w+)\.register\(\s*"([^"]+)"', sources, flags=re.MULTILINE)
    assert sorted(decorated) == registered()
