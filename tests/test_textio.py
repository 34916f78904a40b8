import gzip
import io

import pytest

from amr_gs_allen.errors import InputError
from amr_gs_allen.textio import read_lines

LINES = ["één", "", "a\u2028b\x85c\rd", "last"]


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize(("end", "final"), [("\n", ""), ("\n", "\n"), ("\r\n", "\r\n")])
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, name, start, end, final):
    data = (start + end.join(LINES) + final).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert list(read_lines(tmp_path / name)) == list(enumerate(LINES, 1))


def test_standard_input_is_utf8_whatever_the_locale(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("é\n".encode()), "ascii"))
    assert list(read_lines("-")) == [(1, "é")]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9\n", r"a\.txt:2: not UTF-8"),
        ("a.txt", "text".encode("utf-16"), r"a\.txt:1: not UTF-8"),
        ("a.gz", b"plain text", "not a complete gzip file"),
        ("a.gz", gzip.compress(b"text\n" * 100)[:-9], "not a complete gzip file"),
        ("a.txt", None, r"a\.txt: cannot be read"),
    ],
    ids=["latin-1", "utf-16", "not gzip", "truncated", "absent"],
)
def test_errors_name_the_place_and_cause(tmp_path, name, data, message):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        list(read_lines(tmp_path / name))
