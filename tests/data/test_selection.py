import penman
import pytest

from amr_gs_allen.amr.corpus import read_entries
from amr_gs_allen.amr.notation import from_tree, to_text
from amr_gs_allen.data.selection.conventions import Frames, modernize
from amr_gs_allen.data.selection.defects import silver_defect
from amr_gs_allen.interfaces.cli import main


def graph(text):
    return from_tree(penman.parse(text))


def shape(amr):
    labels = [(node.label, node.kind) for node in graph(to_text(amr)).nodes]
    return labels[0], sorted(
        (amr.nodes[e.source].label, e.role, amr.nodes[e.target].label, amr.nodes[e.target].kind)
        for e in amr.edges
    )


FRAMES = Frames(
    {"go-02", "high-02", "stain-01"},
    [graph("(h / high-02 :ARG1 (d / dog :mod (b / brown)))")] * 3,
)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Go?", "(g / go-02 :mode interrogative)", "(g / go-02 :polarity (a / amr-unknown))"),
        (
            "Ask if",
            "(a / ask-01 :ARG1 (g / go-02 :mode interrogative))",
            "(a / ask-01 :ARG1 (t / truth-value :polarity-of (g / go-02)))",
        ),
        (
            "",
            "(t / tall :domain (b / boy) :degree (m / more) :compared-to (g / girl))",
            "(h / have-degree-91 :ARG1 (b / boy) :ARG2 (t / tall) :ARG3 (m / more)"
            " :ARG4 (g / girl))",
        ),
        (
            "",
            "(b / boy :mod (t / tall :degree (m / most)))",
            "(b / boy :ARG1-of (h / have-degree-91 :ARG2 (t / tall) :ARG3 (m / most)))",
        ),
        (
            "",
            '(d / DNA :quant "1,000" :name (n / name :op1 7))',
            '(d / dna :quant 1000 :name (n / name :op1 "7"))',
        ),
        ("", "(d / dog :ARG1-of (b / brown-02))", "(d / dog :mod (b / brown))"),
        ("", "(s / stain-00 :ARG1 (d / dog))", "(s / stain-01 :ARG1 (d / dog))"),
    ],
)
def test_conventions(text, old, new):
    assert shape(FRAMES.without_invented(modernize(graph(old), text))) == shape(graph(new))


def test_an_early_adjective_gets_its_frame():
    later = FRAMES.with_later_frames(graph("(w / wall :mod (h / high))"))
    assert shape(later) == shape(graph("(w / wall :ARG1-of (h / high-02))"))


@pytest.mark.parametrize(
    ("amr", "defect"),
    [
        ('(p / person :quant 2500000 :name (n / name :op1 "Ann"))', None),
        ('(c / country :name (n / name :op1 "Netherlands"))', None),
        ("(p / person :quant 250000)", "a number that the sentence lacks"),
        ('(p / person :name (n / name :op1 "Anna"))', "a name that the sentence lacks"),
        ("(p / person :name (n / name))", "a name without words"),
        ("(g / go-02 :ARG0 (a / ann) :ARG0 (b / bob))", "a repeated core role"),
        ("(g / go-02 :rel (a / ann))", "a role that AMR 3.0 lacks"),
        ("(g / go-02 :ARG0 p2)", "an undefined variable"),
        ("(g / go-77)", "a frame that PropBank lacks"),
    ],
)
def test_defects(amr, defect):
    assert silver_defect("Ann, 2.5 million Dutch", graph(amr), FRAMES) == defect


FILES = """little-prince/train.txt little-prince/dev.txt little-prince/test.txt bio/dev.txt
    bio/test.txt bio/train-partial.txt bio/train-early-release.txt""".split()
FOLDERS = """massive-amr qald9-amr amr-guidelines propbank-examples legal-civil-code sts3k
    bamboo-sts argument-sim frank-news realsumm squad-wikipedia soteu""".split()


def test_prepare_keeps_held_out_sentences_out_of_training(tmp_path, capsys):
    data, out = tmp_path / "data", tmp_path / "out"
    extra = {
        "soteu/a.txt": "# ::snt <i>FROM</i> Bio / test . txt!\n(d / dog)\n\n"
        "# ::snt from massive-amr/a.txt\n(d / dog)\n\n# ::snt from sts3k/a.txt\n(d / dog)\n\n"
        "# ::snt Broken\n(d / dog\n"
    }
    for name in [*FILES, *(f"{folder}/a.txt" for folder in FOLDERS)]:
        path = data / "amr" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# ::snt from {name}\n(d / dog)\n\n{extra.get(name, '')}")
    (data / "lexicon").mkdir()
    for name in ("propbank-amr-frames-arg-descr.txt", "propbank-rolesets.jsonl"):
        (data / "lexicon" / name).write_text("go-02  ARG0: goer\n")

    assert main(["prepare", str(data), str(out), "--synthetic", "0"]) == 0
    trained = [entry.sentence for entry in read_entries(out / "train")]
    assert len(trained) == len(set(trained)) == 14
    assert not [text for text in trained if "test" in text or "dev" in text or "massive" in text]
    report = " ".join(capsys.readouterr().out.split())
    for line in ("2 soteu: a dev or test sentence", "1 soteu: a repeat", "1 soteu: a malformed"):
        assert line in report


def test_prepare_names_a_missing_folder(tmp_path, capsys):
    assert main(["prepare", str(tmp_path), str(tmp_path / "out")]) == 2
    assert "has no folder amr/" in capsys.readouterr().err
