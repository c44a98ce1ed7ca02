import pytest

from fusty.text.source import Source, count_lines, decode_text, is_binary

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
every_encoding = pytest.mark.parametrize("encoding", ENCODINGS)
with_or_without_bom = pytest.mark.parametrize("bom", ["", "\ufeff"], ids=["no BOM", "BOM"])


@every_encoding
@with_or_without_bom
def test_every_unicode_encoding_reads_as_the_same_text(encoding, bom):
    data = f"{bom}# Café 🙂\r\nBody\r\n".encode(encoding)
    assert decode_text(data) == "# Café 🙂\nBody\n"
    assert not is_binary(data, decode_text(data))


@every_encoding
@with_or_without_bom
def test_an_edit_keeps_the_encoding_the_bom_and_the_line_ends(encoding, bom):
    source = Source.of(f"{bom}# Café 🙂\r\nBody\r\n".encode(encoding))
    assert source.insert(1, "New é").encode() == f"{bom}New é\r\n# Café 🙂\r\nBody\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("data", "text"), [(b"", ""), (b"a", "a"), (b"ab", "ab"), (b"a\0", "a"), (b"\xef\xbb\xbf", ""), (b"\xfe\xff", "")]
)
def test_a_very_short_file_is_text(data, text):
    assert decode_text(data) == text
    assert not is_binary(data, text)
    assert Source.of(data).encode() == data


@pytest.mark.parametrize(
    "data", [b"caf\xe9\nb\n", "\ufeffcaf\ud800\nb\n".encode("utf-16-le", "surrogatepass")], ids=["UTF-8", "UTF-16"]
)
def test_a_stray_byte_reads_as_a_replacement_and_survives_an_edit(data):
    assert decode_text(data) == "caf\ufffd\nb\n"
    assert Source.of(data).splice(2, 2, "b").encode() == data


def test_text_that_is_rewritten_whole_keeps_its_stray_bytes():
    source = Source.of(b"# caf\xe9\r\na = 1\r\n")
    assert source.splice(1, 2, source.text_to_rewrite.replace("1", "2")).encode() == b"# caf\xe9\r\na = 2\r\n"


def test_utf_16_that_was_cut_short_is_read_but_not_edited():
    data = "a\nb".encode("utf-16")[:-1]
    assert decode_text(data) == "a\n\ufffd"
    with pytest.raises(UnicodeError):
        Source.of(data)


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(b"\0", id="one NUL"),
        pytest.param(b"\0" * 99, id="zeroed"),
        pytest.param(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01", id="PNG"),
        pytest.param(b"\0\0\0\x18ftypmp42" + bytes(range(256)), id="MP4"),
        pytest.param(b"\0\x01" + bytes(range(1, 256)), id="starts like UTF-16"),
        pytest.param(b"\0# Title\n\nIt would read as Chinese.\n", id="a NUL before UTF-8"),
    ],
)
def test_bytes_that_are_not_text_are_told_from_it(data):
    assert is_binary(data, decode_text(data))


@pytest.mark.parametrize("data", [b"# A title with one \0 in it\n", "\ufeff日本語".encode("utf-32-be")])
def test_a_few_nuls_do_not_make_text_binary(data):
    assert not is_binary(data, decode_text(data))


@pytest.mark.parametrize(
    ("data", "text"),
    [(b"a\rb\r", "a\nb\n"), (b"a\rb\nc", "a b\nc"), (b"a\r\nb\n", "a\nb\n"), (b"a\x0cb\n", "a\x0cb\n")],
)
def test_reading_and_editing_agree_on_where_lines_end(data, text):
    assert decode_text(data) == text
    assert len(Source.of(data).lines) == count_lines(text)


def test_a_no_break_space_is_a_space_only_after_markup():
    assert decode_text("##\xa0A\xa0B\n-\xa0c\nkey:\xa0d\n".encode()) == "## A\xa0B\n- c\nkey: d\n"


def test_a_no_break_space_that_is_a_stray_byte_hides_no_entry():
    assert decode_text(b"##\xa0A\n-\xa0b\n*\xe9lan*\n") == "## A\n- b\n*\ufffdlan*\n"


@pytest.mark.parametrize(("text", "count"), [("", 0), ("\n", 1), ("a", 1), ("a\nb", 2)])
def test_a_last_line_counts_with_or_without_its_end(text, count):
    assert count_lines(text) == count


def test_moved_lines_keep_their_own_ends():
    moved = Source.of(b"x\r\ny\r\nz").between(2, 3)
    assert Source.of(b"a\nb\n").insert(2, moved).encode() == b"a\ny\r\nz\nb\n"


@pytest.mark.parametrize(("before", "after"), [(b"a\nb\n", b"a\n\nx\n\nb\n"), (b"\n\n", b"\nx\n\n")])
def test_a_block_gets_blank_lines_only_where_it_has_none(before, after):
    assert Source.of(before).insert_block(2, "x").encode() == after


@pytest.mark.parametrize(("before", "after"), [(b"", b"x\n"), (b"a", b"a\n\nx\n"), (b"a\r", b"a\r\rx\r")])
def test_appending_ends_the_last_line_first(before, after):
    assert Source.of(before).append("x").encode() == after


@pytest.mark.parametrize("data", [b"a\nb\nc\nd", b"a\r\nb\r\nc\r\nd\r\n", b"a\rb\rc\rd"])
def test_splices_in_one_pass_are_the_same_as_each_in_turn_from_the_bottom_up(data):
    edits = [(1, 0, "top"), (1, 1, ""), (3, 2, "x"), (3, 2, ["y"]), (3, 3, "z\nz"), (5, 4, "end")]
    expected = source = Source.of(data)
    for edit in reversed(edits):
        expected = expected.splice(*edit)
    assert source.spliced(edits) == expected
    assert expected.text == "top\nb\nx\ny\nz\nz\nd\nend\n"


@pytest.mark.parametrize(
    ("before", "expected"), [(1, b"x\n\ny\n\na\nb"), (2, b"a\n\nx\n\ny\n\nb"), (3, b"a\nb\n\nx\n\ny\n")]
)
def test_blocks_inserted_together_have_one_blank_line_around_each(before, expected):
    assert Source.of(b"a\nb").insert_blocks(before, ["x", ["y"]]).encode() == expected
