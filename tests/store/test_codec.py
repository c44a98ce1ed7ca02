import json
import os
from pathlib import Path

import pytest
from msgspec import Struct

from fusty.store import codec

NOT_UTF8 = os.fsdecode(b"caf\xe9.md")


class Note(Struct):
    path: Path
    lines: tuple[int, ...]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("name", ["plain.md", "café.md", NOT_UTF8], ids=ascii)
def test_a_value_comes_back_as_it_was_whatever_bytes_its_path_holds(name, indent):
    note = Note(Path("/app", name), (1, 2))
    assert codec.loads(codec.dumps(note, indent=indent), Note) == note


def test_without_an_indent_it_is_one_compact_line_of_utf8():
    assert codec.dumps(Note(Path("é\n"), (1, 2))) == '{"path":"é\\n","lines":[1,2]}'.encode()


@pytest.mark.parametrize("name", ["plain.md", NOT_UTF8], ids=ascii)
def test_an_indent_gives_the_same_layout_with_or_without_stray_bytes(name):
    value = {"path": name, "lines": [1], "none": []}
    assert codec.dumps(value, indent=1) == json.dumps(value, indent=1).encode()


@pytest.mark.parametrize("data", [b"", b"\xff", b'{"path": "a"', b'{"path": "a"}', b'{"path": "a", "lines": "1"}'])
def test_data_that_is_not_that_kind_of_value_raises_a_value_error(data):
    with pytest.raises(ValueError):
        codec.loads(data, Note)


@pytest.mark.parametrize("text", ["plain", "café 😀", NOT_UTF8, os.fsdecode(bytes(range(0x80, 0x100)))], ids=ascii)
def test_text_comes_back_from_sqlite_as_it_was(text):
    assert codec.from_sqlite_text(codec.to_sqlite_text(text).encode()) == text
