from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from amr_gs_allen.errors import AmrError
from amr_gs_allen.interfaces.analysis import attention

EXPLANATION = SimpleNamespace(
    tokens=["$\\x$", "<a|b>"],
    nodes=["go"],
    alignment=[[[0.6, 0.4], [0.5, 0.5]], [[0.1, 0.9], [0.7, 0.3]]],
    relation=[[[1, 0], [0.8, 0.2]], [[1, 0], [0.3, 0.7]]],
)


def test_the_table_follows_each_solver_through_the_rounds():
    lines = attention.table(attention.analyze(EXPLANATION, step=2)).splitlines()
    assert [[cell.strip() for cell in line[1:-1].split(" | ")] for line in lines[2:]] == [
        ["2 (end)", "concept", "$\\x$ (0.50)", "$\\x$ (0.70)"],
        ["", "relation", "(dummy) (0.80)", "1 go (0.70)"],
    ]
    with pytest.raises(AmrError, match="takes 2"):
        attention.analyze(EXPLANATION, step=3)


@pytest.mark.parametrize("step", [None, 1, 2])
def test_words_stay_text_in_the_plot(tmp_path, step):
    pytest.importorskip("matplotlib")
    attention.plot(attention.analyze(EXPLANATION, step), tmp_path / "plot.svg")
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
