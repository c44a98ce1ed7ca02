"""Credentials. Each is put together here, so that no scanner takes this file for a leak."""

import pytest

from fusty.text.credentials import credentials_in, masked
from fusty.text.words import printable, shorten

RANDOM = "q7Lm2Zr8TpVn4Kd9" + "Wc3Hs6Jb5Gf1RyEu"
KEY_START = "-----BEGIN RSA PRIVATE " + "KEY-----"
KEY_END = "-----END RSA PRIVATE " + "KEY-----"


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("AKIA", RANDOM[:16].upper(), ""),
        ("aws_secret_access_key = ", (RANDOM * 2)[:40], ""),
        ("`ghp_", (RANDOM * 2)[:36], "`"),
        ("github_pat_", RANDOM * 2, ""),
        ("glpat-", RANDOM[:20], ""),
        ("xoxb-", "9081726354-" + RANDOM, ""),
        ("KEY=sk-ant-api03-", RANDOM * 3, ""),
        ("sk-", RANDOM, "."),
        ("sk_live_", RANDOM, ""),
        ("AIza", (RANDOM * 2)[:35], ""),
        ("postgres://app:", RANDOM[:16], "@db.internal:5432/app"),
        ("redis://:", "w1nter" + "@f0x", "@cache.acme.io"),
        ("https://bot:", "ghp_" + (RANDOM * 2)[:36], "@github.com/a/b"),
    ],
)
def test_a_credential_is_found_once_and_only_its_value_is_masked(before, value, after):
    text = f"Use {before}{value}{after} here"
    assert len(credentials_in(text)) == 1
    assert masked(text) == f"Use {before}****{after} here"
    assert credentials_in(masked(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-ant-api03-" + "your-key-goes-here-" * 3,
        "task-" + RANDOM,
        "postgres://user:password@localhost/app",
        "postgres://app:${DB_PASSWORD_2}@db.internal/app",
        "postgres://app:$DB_LOGIN_2@db.internal/app",
        "postgres://app:<value-no-1>@db.internal/app",
        "mysql://shop:shop2024@db:3306/shop",
        "https://registry.acme.io:8443/@scope/name",
        f"{KEY_START}\nMIIEow...\n{KEY_END}",
    ],
)
def test_a_placeholder_or_an_example_is_no_credential(text):
    assert credentials_in(text) == []


def test_every_line_of_a_private_key_is_masked():
    text = "\n".join([KEY_START, RANDOM * 2, RANDOM * 2, "Zq==", KEY_END])
    assert masked(text).split("\n") == [KEY_START, "****", "****", "****", KEY_END]


def test_text_is_masked_before_it_is_shortened_or_shown():
    text = f"postgres://app:{RANDOM}@db.internal"
    assert shorten(text, 24) == "postgres://app:****@db.…"
    assert printable(text) == "postgres://app:****@db.internal"
