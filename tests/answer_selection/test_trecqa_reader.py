import gzip
from pathlib import Path

import pytest

from amr_gs_allen.answer_selection.reader import TrecQaReader
from amr_gs_allen.answer_selection.sentence import detokenize
from amr_gs_allen.errors import InputError

TEXT = (Path(__file__).parents[2] / "fixtures/answer_selection/dev.xml").read_text()


def read(tmp_path, text):
    path = tmp_path / "data.xml.gz"
    path.write_bytes(gzip.compress(text.encode()))
    return [instance.human_readable_dict() for instance in TrecQaReader().read(str(path))]


def test_labels_and_answer_spans_stay_out_of_the_query(tmp_path):
    first = read(tmp_path, TEXT)[0]
    unmarked = read(tmp_path, TEXT.replace("Newton\n1\n", "").replace("positive", "negative"))[0]
    assert first["queries"] == unmarked["queries"]
    assert (first["correct"], unmarked["correct"]) == ([True, False, False], [False] * 3)
    assert first["queries"]["candidates"][0]["entities"][0] == "PERSON"


def test_a_windows_file_reads_the_same(tmp_path):
    assert read(tmp_path, "\ufeff" + TEXT.replace("\n", "\t\r\n")) == read(tmp_path, TEXT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2\t0\t4", "2\t1\t4", ":2: .*cycle"),
        ("2\t0\t4", "2\t0\t9", ":2: .*heads must be"),
        ("2\t0\t4", "2\tx\t4", ":2: .*head positions"),
        ("WP\t", "", ":2: .*5 tokens have 4 pos_tags"),
        ("</question>\n", "", ":2: .*</question> is missing"),
        ("<positive>", "<good>", ":9: expected"),
        ("<QApairs id='5'>\n", "", ":1: expected <QApairs"),
        (TEXT, TEXT.removesuffix("</QApairs>\n"), "never closed"),
        (TEXT, "", "no question"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, TEXT.replace(old, new, 1))


def test_detokenize():
    tokens = "`` It is n't Kafka 's -LRB- $ 5 -RRB- , '' he said .".split()
    assert detokenize(tokens) == "\"It isn't Kafka's ($5),\" he said."


def test_the_corpus_has_its_published_size(corpora):
    path = corpora / "trecqa/test-less-than-40.manual-edit.xml"
    labels = [instance["correct"].metadata for instance in TrecQaReader().read(str(path))]
    clean = [row for row in labels if any(row) and not all(row)]
    assert (len(labels), len(clean), sum(map(len, clean))) == (95, 68, 1442)
