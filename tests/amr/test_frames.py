import pytest

from amr_gs_allen.amr.frames import read_frames
from amr_gs_allen.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# frames\r\ngo-02  ARG0: goer, not ARG3  ARG1: trip  ARGM-LOC: place\r\n\r\nuse-03",
        '{"amr": "go-02", "roles": {"0": "", "1": "", "m": ""}}\n{"amr": "use-03", "roles": {}}\n'
        '{"amr": "take-LV", "roles": {}}\n',
    ],
)
def test_both_formats(tmp_path, text):
    (tmp_path / "frames").write_bytes(text.encode())
    assert read_frames(tmp_path / "frames") == {"go-02": {"ARG0", "ARG1"}, "use-03": set()}


@pytest.mark.parametrize(
    "text, message",
    [
        ("go-02\n<html>", ":2: expected"),
        ('{"amr": "go-02"}', ":1: expected"),
        ("", "no frames"),
        ("go-01\rgo-02", "CR alone"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "frames").write_text(text)
    with pytest.raises(InputError, match=message):
        read_frames(tmp_path / "frames")


def test_the_published_lists_agree(corpora):
    text = read_frames(corpora / "lexicon" / "propbank-amr-frames-arg-descr.txt")
    rolesets = read_frames(corpora / "lexicon" / "propbank-rolesets.jsonl")
    assert sum(rolesets.get(frame) == roles for frame, roles in text.items()) > 0.9 * len(text)
