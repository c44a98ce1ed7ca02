"""Finding credentials in a text by their well-known forms, and masking them."""

import re
from collections.abc import Iterator

from msgspec import Struct

from fusty.text.patterns import lazy

_MASK = "****"
_FEWEST_DISTINCT_CHARACTERS = 10
_SHORTEST_PASSWORD = 8
_SHORTEST_GENERATED_PASSWORD = 12

_MADE_UP_TOKEN = lazy(
    r"example|sample|placeholder|redacted|dummy|fake|your|changeme|xxxx|00000000|123456|abcdef|a1b2c3|abc123"
    r"|16C7e42F292c6912",  # the token in GitHub's own manual
    re.IGNORECASE,
)
_MADE_UP_PASSWORD = lazy(
    r"^[$%]\D|[{}<>\[\]()…]|\*\*|\.\.\.|p[a@4][s$5]{2}|pwd|s[e3]cr[e3]t|token|api.?key|change|replace|test|demo"
    r"|postgres|mysql|admin|hunter2|xxx|1234",
    re.IGNORECASE,
)
_MADE_UP_HOST = lazy(r"[^.]*$|127\.|0\.0\.0\.0|host\.|your|.*(?:example|localhost)", re.IGNORECASE)
_URL_WITH_PASSWORD = lazy(r"://(?P<user>[^\s:/?#]{0,128}):(?P<value>[^\s/`\"']{1,256})@(?P<host>[\w.\[$<{-]{1,255})")
# The lines of a key may be indented or quoted, or joined by an escaped line end, as in JSON.
_PRIVATE_KEY = lazy(
    r"PRIVATE KEY(?: BLOCK)?-----(?:[\s>]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,80}){1,200}+"
    r"(?P<value>[A-Za-z0-9+/=]{60,}+(?:(?:[\s>]|\\[rn])++[A-Za-z0-9+/=]{16,}+)++"
    r"(?:(?:[\s>]|\\[rn])++[A-Za-z0-9+/=]++(?=(?:[\s>]|\\[rn])*+-----END))?"
    r"|[A-Za-z0-9+/=]{64,}+(?=(?:[\s>]|\\[rn])*+-----END))"
)


class Credential(Struct, frozen=True, gc=False):
    """Where in a text the part of a credential stands that must not be shown."""

    start: int
    end: int
    kind: str  # with its article, such as "a GitHub token"


class _Form(Struct, frozen=True):
    """A kind of token. Its pattern is tried only on a text that has the marker, which is much quicker to seek."""

    kind: str
    marker: str
    pattern: re.Pattern[str]


def _form(kind: str, marker: str, value: str, *, between: str = "") -> _Form:
    """Return the form of a token that starts a word with the marker."""
    start = re.escape(marker)
    return _Form(kind, marker, lazy(rf"{start}(?<![A-Za-z0-9]{start}){between}(?P<value>{value})(?![A-Za-z0-9])"))


_ASSIGNED = r"[\"']?[ ]{0,9}[=:][ ]{0,9}[\"']?"
_FORMS = (
    _form("an AWS access key", "AKIA", r"[A-Z0-9]{16}"),
    _form("an AWS access key", "ASIA", r"[A-Z2-7]{16}"),
    _form("an AWS access key", "ACCESS_KEY", r"[A-Za-z0-9+/]{40}", between=_ASSIGNED),
    _form("an AWS access key", "access_key", r"[A-Za-z0-9+/]{40}", between=_ASSIGNED),
    _form("a GitHub token", "gh", r"[A-Za-z0-9]{36,255}", between="[pousr]_"),
    _form("a GitHub token", "github_pat_", r"[A-Za-z0-9_]{60,255}"),
    _form("a GitLab token", "glpat-", r"[A-Za-z0-9_-]{20,255}"),
    _form("a Slack token", "xox", r"\d{8,14}-[A-Za-z0-9-]{20,255}", between="[abprs]-"),
    _form("a Slack webhook", "hooks.slack.com/", r"[A-Za-z0-9]{24}", between=r"services/T\w{8,12}/B\w{8,12}/"),
    _form("an API key", "sk-", r"[A-Za-z0-9_-]{40,255}", between=r"(?:ant-[a-z]{3,5}\d\d|proj|svcacct|admin|or-v1)-"),
    _form("an API key", "sk-", r"[A-Za-z0-9]{32,255}"),
    _form("a Stripe key", "sk_live_", r"[A-Za-z0-9]{24,255}"),
    _form("a Stripe key", "rk_live_", r"[A-Za-z0-9]{24,255}"),
    _form("a Google API key", "AIza", r"[A-Za-z0-9_-]{35}"),
    _form("an npm token", "npm_", r"[A-Za-z0-9]{36}"),
    _form("a PyPI token", "pypi-AgE", r"[A-Za-z0-9_-]{50,1000}"),
    _form("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34}"),
    _form("a SendGrid key", "SG.", r"[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43}"),
)


def credentials_in(text: str) -> list[Credential]:
    """Return the credentials in a text, in order and with no overlap. Placeholders and examples are left out."""
    found: list[Credential] = []
    for form in _FORMS:
        if form.marker in text:
            found += _tokens(text, form)
    if "@" in text and "://" in text:
        passwords = filter(_is_real_password, _URL_WITH_PASSWORD.finditer(text))
        found += [_credential(match, "a password in a URL") for match in passwords]
    if "PRIVATE KEY" in text:
        keys = (match for match in _PRIVATE_KEY.finditer(text) if _is_varied(match["value"]))
        found += [_credential(match, "a private key") for match in keys]
    return _without_overlaps(found) if found else found


def values_by_line(text: str) -> dict[int, list[str]]:
    """Return the values of the credentials that start on each line. A private key is given one line at a time."""
    values: dict[int, list[str]] = {}
    line = 1
    counted_to = 0
    for credential in credentials_in(text):
        line += text.count("\n", counted_to, credential.start)
        counted_to = credential.start
        pieces = (piece.strip("> \t\r") for piece in text[credential.start : credential.end].split("\n"))
        # A key's last line may be so short that other texts have it by chance.
        values.setdefault(line, []).extend(piece for piece in pieces if len(piece) >= _SHORTEST_PASSWORD)
    return values


def masked(text: str) -> str:
    """Return the text with stars in place of each credential's value. It keeps its number of lines."""
    pieces = []
    shown_from = 0
    for credential in credentials_in(text):
        line_ends = text.count("\n", credential.start, credential.end)
        pieces += [text[shown_from : credential.start], _MASK, f"\n{_MASK}" * line_ends]
        shown_from = credential.end
    return "".join(pieces) + text[shown_from:]


def masked_lines(lines: list[str]) -> list[str]:
    """Return the lines masked together, since a private key takes several."""
    return masked("\n".join(lines)).split("\n") if lines else []


def masked_within(value: object) -> object:
    """Return a plain JSON value with every string in it masked."""
    if isinstance(value, str):
        return masked(value)
    if isinstance(value, dict):
        return {key: masked_within(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked_within(item) for item in value]
    return value


def _credential(match: re.Match[str], kind: str) -> Credential:
    return Credential(start=match.start("value"), end=match.end("value"), kind=kind)


def _tokens(text: str, form: _Form) -> Iterator[Credential]:
    for match in form.pattern.finditer(text):
        value = match["value"]
        is_words = value.islower() and not any(map(str.isdigit, value))
        if _is_varied(value) and not is_words and not _MADE_UP_TOKEN.search(value):
            yield _credential(match, form.kind)


def _is_varied(value: str) -> bool:
    return len(set(value)) >= _FEWEST_DISTINCT_CHARACTERS


def _is_real_password(url: re.Match[str]) -> bool:
    """Whether a URL's password looks generated, or is more than a word and opens a host that could exist."""
    password = url["value"]
    if len(password) < _SHORTEST_PASSWORD or password == url["user"]:
        return False
    if _MADE_UP_PASSWORD.search(password) or _MADE_UP_TOKEN.search(password):
        return False
    has_digit = any(map(str.isdigit, password))
    has_both_cases = password not in (password.lower(), password.upper())
    is_long = len(password) >= _SHORTEST_GENERATED_PASSWORD
    if is_long and has_digit and has_both_cases:
        return True
    return has_digit and not password.isdigit() and not _MADE_UP_HOST.match(url["host"])


def _without_overlaps(found: list[Credential]) -> list[Credential]:
    """Return the credentials in order, with those that overlap as one: a token may be a URL's password."""
    result: list[Credential] = []
    for credential in sorted(found, key=lambda credential: credential.start):
        if result and credential.start < result[-1].end:
            last = result.pop()
            result.append(Credential(start=last.start, end=max(last.end, credential.end), kind=last.kind))
        else:
            result.append(credential)
    return result
