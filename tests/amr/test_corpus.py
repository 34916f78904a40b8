import random

import penman
import pytest

from amr_gs_allen.amr.corpus import MalformedGraph, format_entry, parse_tree, read_entries
from amr_gs_allen.errors import InputError

GOOD = '(a / go-02~e.1\n    :ARG0 (b / "cat (x" :op1 "5\\" # (")\n    :ARG1~e.2 b)'
MALFORMED = [
    ("(a / go-02\n  :ARG0 (b / cat)", 0, "unbalanced bracket"),
    ("(a / go-02\n  :ARG0", 0, "unbalanced bracket"),
    ("(a / go-02 :ARG0 (b / cat))\n  :ARG1 (c / dog))", 1, "unbalanced bracket"),
    ("(a / go-02))", 0, "unbalanced bracket"),
    ('(a / name\n  :op1 "Rex)', 1, "unclosed string"),
    ("(a / go-02\n  :ARG0 (a / cat))", 1, "variable 'a' is defined twice"),
    ("(a / go-02\n  :ARG0 (b / ))", 1, "missing concept"),
    ("(a :ARG0 (b / cat))", 0, "missing concept"),
    ("(a / go-02 :ARG0)", 0, "missing target"),
    ("()", 0, "missing variable"),
    ("(a / go-02\n  (b / cat))", 1, "expected a role"),
    ("(a / cat) (b / dog)", 0, "after the graph"),
    ("FAILED", 0, "starts with"),
]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "in.amr").write_bytes(text.encode())
        return list(read_entries(tmp_path / "in.amr"))

    return read


def test_entries_as_corpora_write_them(read):
    entries = read(
        "# A header\n# ::licence none\n\n"
        "# ::id 1 ::date 2020-01-01T10:00 ::preferred\n# a remark\n# ::snt One.\n(a / one)\n"
        "# ::id 1 ::tok Two ::id too\n(b / two # a remark (\n"
        "#  :mod old\n\n  :mod\n(c / big))\n\n\n"
        "(d / three)\n(e / four)\n\n# ::snt Five.\n\n(f / five)\n\n# The end\n"
    )
    assert [(e.id, e.sentence, e.line, e.tree().node[0]) for e in entries] == [
        ("1", "One.", 7, "a"),
        ("1", "Two ::id too", 9, "b"),
        (None, None, 16, "d"),
        (None, None, 17, "e"),
        (None, "Five.", 21, "f"),
    ]
    first = {"id": "1", "date": "2020-01-01T10:00", "preferred": "", "snt": "One."}
    assert entries[0].tree().metadata == first


@pytest.mark.parametrize(("text", "offset", "cause"), MALFORMED)
@pytest.mark.parametrize("between", ["\n", "\n\n", "\n# ::id x\n", "\r\n\r\n# ::snt Hi.\r\n"])
@pytest.mark.parametrize("good", [GOOD, "(a / cat)"])
def test_a_malformed_entry_is_named_and_spares_its_neighbours(
    read, good, between, text, offset, cause
):
    before, bad, after = read(between.join([good, text, good]))
    assert before.tree() == after.tree() == penman.parse(good)
    with pytest.raises(InputError, match=cause) as caught:
        bad.tree()
    assert caught.value.line == (good + between).count("\n") + 1 + offset


def test_a_sentence_without_its_graph_is_not_lost(read):
    lost, kept = read("# ::id 1\n# ::snt Lost.\n\n# ::id 2\n# ::snt Kept.\n(k / keep-01)\n")
    assert (lost.sentence, kept.sentence) == ("Lost.", "Kept.")
    with pytest.raises(InputError, match=":2: the entry has no graph"):
        lost.tree()


def test_lines_that_end_in_cr_alone_are_refused(read):
    with pytest.raises(InputError, match="CR alone"):
        read("# ::snt One.\r(a / one)\r\r# ::snt Two.\r(b / two)\r")


def test_any_sentence_survives_writing_and_reading(read):
    rng = random.Random(0)
    pieces = [" ::id 3", "std::sort", "#", "(", '"', " ", "\u2028", "\x85", "\r", "\f", "é", "\\"]
    sentences = ["Call std::sort now.", "::id 3", ""]
    sentences += ["".join(rng.choices(pieces, k=6)).strip(" ") for _ in range(300)]
    text = "\n\n".join(format_entry({"id": "a ::b", "snt": s}, GOOD) for s in sentences)
    assert [e.metadata for e in read(text)] == [{"id": "a : :b", "snt": s} for s in sentences]
    assert penman.loads(text) == [penman.decode(GOOD)] * len(sentences)


def test_a_line_feed_cannot_add_an_entry(read):
    (entry,) = read(format_entry({"snt": "a\n\n(x / y)"}, GOOD))
    assert entry.sentence == "a  (x / y)"


def test_what_we_accept_penman_reads_the_same():
    rng, accepted = random.Random(0), 0
    for _ in range(3000):
        at = rng.randrange(len(GOOD))
        text = GOOD[:at] + rng.choice(["", *'()/:~" a\n\\']) + GOOD[at + rng.randrange(3) :]
        try:
            tree = parse_tree(text)
        except MalformedGraph:
            continue
        assert tree == penman.parse(text)
        accepted += 1
    assert 300 < accepted < 2700


def test_folders_and_globs_are_read_in_order(tmp_path):
    (tmp_path / "c").mkdir()
    for name in ["b[1].amr", "a.amr", "c/d.txt", ".hidden", "README.md"]:
        (tmp_path / name).write_text(f"# ::id {name}\n(a / cat)\n")
    assert [e.id for e in read_entries(tmp_path)] == ["a.amr", "b[1].amr", "c/d.txt"]
    assert [e.id for e in read_entries(tmp_path / "*.amr")] == ["a.amr", "b[1].amr"]
    assert [e.id for e in read_entries(tmp_path / "b[1].amr")] == ["b[1].amr"]
    with pytest.raises(InputError, match="no such file"):
        list(read_entries(tmp_path / "*.none"))


def test_the_public_corpora_are_read_whole(corpora):
    for path in sorted((corpora / "amr").glob("*/*")):
        entries = list(read_entries(path))
        assert len(entries) == path.read_bytes().count(b"# ::snt "), path
        for entry in entries[::100]:
            assert entry.tree() == penman.parse(entry.text)
