import os
import random
import shutil
from itertools import combinations
from xml.etree import ElementTree

import pytest

from amr_gs_allen.amr.graph import Graph, Node
from amr_gs_allen.interfaces.cli import main
from amr_gs_allen.interfaces.drawing.layout import lay_out
from amr_gs_allen.predictors.result import describe

SVG = "{http://www.w3.org/2000/svg}"
PREDICTED = """\
# ::id one
# ::snt 🎉 The <b>boy</b> wants to see <script>alert(1)</script>.
# ::spans w=17:22 b=9:12 s=26:29
# ::node-confidence w=0.9 b=0.8 s=0.2
# ::edge-confidence w:ARG0:b=0.9 w:ARG1:s=0.7 s:ARG1:b=0.3
(w / want-01 :ARG0 (b / boy) :ARG1 (s / see-02 :ARG1 b :mod "</svg><img src=x>"))
"""
GOLD = "(w / want-01 :ARG0 (b / boy) :ARG1 (s / see-01 :ARG0 b :time (n / now)))\n"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pred.txt").write_text(PREDICTED, encoding="utf-8")
    (tmp_path / "gold.txt").write_text(GOLD)
    return tmp_path


def labels(svg, wanted):
    groups = ElementTree.fromstring(svg).iter(f"{SVG}g")
    chosen = [group for group in groups if wanted in group.get("class", "").split()]
    return {" / ".join(text.text for text in group.iter(f"{SVG}text")) for group in chosen}


def test_gold_shows_what_is_missing_and_extra(files, capfd):
    assert main(["draw", "pred.txt", "--gold", "gold.txt"]) == 0
    svg, complaints = capfd.readouterr()
    assert labels(svg, "missing") == {"+ now", "+ :time", "+ :ARG0"}
    assert labels(svg, "doubtful") == {"✗ see-02 20% / + see-01", "✗ :ARG1 30%"}
    assert labels(svg, "extra") == labels(svg, "doubtful") | {"✗ :mod", '✗ "</svg><img src=x>"'}
    assert complaints == ""


def test_a_corpus_with_marks_is_tied_to_its_words(files, capsys):
    (files / "marked.txt").write_text("# ::tok no cats\n(c / cat~e.1 :polarity~e.0 -~e.0)")
    assert main(["draw", "marked.txt", "--format", "html"]) == 0
    assert '<span class="w1">no</span> <span class="w0">cats</span>' in capsys.readouterr().out


def test_control_characters_leave_the_svg_well_formed():
    svg = describe("a\0\x1b\ud800 ]]> &", (), Graph((Node("a&b"),))).to_svg()
    assert labels(svg, "root") == {"a&b"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pred.txt", "-o", "pred.txt"], "also an input"),
        (["pred.txt", "--gold", "gold.txt", "-o", "gold.txt"], "also an input"),
        (["pred.txt", "--id", "two", "-o", "gold.txt"], "no entry with the id 'two'"),
        (["pred.txt", "--input-format", "jsonl", "-o", "gold.txt"], "pred.txt:1: not an entry"),
        (["pred.txt", "-o", "a.png"], "cannot write PNG"),
    ],
)
def test_a_mistake_is_one_line_and_destroys_nothing(arguments, message, files, capsys):
    assert main(["draw", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (files / "pred.txt").read_text(encoding="utf-8") == PREDICTED
    assert (files / "gold.txt").read_text() == GOLD


@pytest.mark.parametrize("seed", range(20))
def test_nothing_overlaps_and_edges_join_their_ends(seed):
    rng = random.Random(seed)
    sizes = [(rng.uniform(30, 150), 26) for _ in range(rng.randint(1, 15))]
    edges = [(rng.randrange(n), n)[:: rng.choice([1, 1, -1])] for n in range(1, len(sizes))]
    edges += [(rng.randrange(len(sizes)), rng.randrange(len(sizes))) for _ in range(3)]
    layout = lay_out(sizes, edges, [(40, 14)] * len(edges))
    boxes = [*zip(layout.centres, sizes, strict=True)]

    def touch(one, other, slack):
        return all(
            abs(one[0][i] - other[0][i]) < (one[1][i] + other[1][i]) / 2 + slack for i in (0, 1)
        )

    everything = boxes + [(route.label, (40, 14)) for route in layout.routes]
    assert not any(touch(*pair, slack=0) for pair in combinations(everything, 2))
    for (source, target), route in zip(edges, layout.routes, strict=True):
        assert touch((route.before[0], (0, 0)), boxes[source], slack=2)
        assert touch((route.after[-1], (0, 0)), boxes[target], slack=2)


def test_pointing_in_a_browser(files):
    browser_path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not browser_path:
        pytest.skip("chromium is not on PATH, and CHROMIUM does not name it")
    from playwright.sync_api import expect, sync_playwright

    (files / "two.txt").write_text(f"{PREDICTED}\n{PREDICTED}", encoding="utf-8")
    assert main(["draw", "two.txt", "-o", "page.html"]) == 0
    lit = "rgb(155, 232, 180)"
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        page = playwright.chromium.launch(executable_path=browser_path, args=offline).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((files / "page.html").as_uri())
        first, second = page.locator("figure").all()

        first.locator(".node", has_text="boy").hover()
        expect(first.locator("span", has_text="boy")).to_have_css("background-color", lit)
        for other in (first.locator("span", has_text="wants"), second.locator(".w1")):
            expect(other).not_to_have_css("background-color", lit)

        doubtful = first.locator(".node", has_text="see-02").locator("rect")
        expect(doubtful).to_have_css("fill", "rgb(255, 223, 158)")
        first.locator("span", has_text="see").hover()
        expect(doubtful).to_have_css("fill", lit)

        assert first.locator(".sentence").inner_text() == PREDICTED.splitlines()[1][8:]
        assert page.locator("script, img, b").count() == 0
        assert requests == [page.url]
        widths = first.locator(".node").evaluate_all(
            "nodes => nodes.map(n => ['text', 'rect'].map(s => n.querySelector(s).getBBox().width))"
        )
        assert all(0 < text < box for text, box in widths)
