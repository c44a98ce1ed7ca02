"""No edit leaves a file in two encodings."""

import pytest

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.text.source import Source

LEGACY = [("Größe\n", "cp1252"), ("目录说明和测试规则\n", "gbk"), ("テストの規則\n", "shift_jis")]


def appended(folder, data, block):
    """Return a file's bytes once a text, or all of another file, has been moved to its end."""
    file = folder / "notes.md"
    if data is not None:
        file.write_bytes(data)
    draft = Draft("Append")
    if isinstance(block, bytes):
        (folder / "origin.md").write_bytes(block)
        block = Source.of(draft.delete(folder / "origin.md"))
    draft.append(file, block)
    return next(write.new for write in draft.plan().writes if write.path == file)


@pytest.mark.parametrize(("text", "encoding"), LEGACY)
def test_a_file_in_an_older_encoding_takes_only_ascii(tmp_path, text, encoding):
    assert appended(tmp_path, text.encode(encoding), "a - b") == f"{text}\na - b\n".encode(encoding)
    with pytest.raises(FustyError, match=r"notes\.md: it is not UTF-8"):
        appended(tmp_path, text.encode(encoding), "a — b")


@pytest.mark.parametrize(("text", "encoding"), LEGACY)
def test_its_text_may_move_to_a_new_file(tmp_path, text, encoding):
    assert appended(tmp_path, None, text.encode(encoding)) == text.encode(encoding)


@pytest.mark.parametrize("target", ["a — b\n".encode(), "a\n".encode("utf-8-sig"), "a\n".encode("utf-16")])
def test_its_letters_never_move_into_a_unicode_file(tmp_path, target):
    with pytest.raises(FustyError, match=r"origin\.md: it is not UTF-8"):
        appended(tmp_path, target, "Größe\n".encode("cp1252"))


def test_one_stray_byte_does_not_bar_utf_8_from_a_utf_8_file(tmp_path):
    damaged = "Größe ".encode() + b"\xa0\n"
    assert appended(tmp_path, damaged, "—") == damaged + "\n—\n".encode()
