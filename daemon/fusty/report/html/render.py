"""Filling in the report's templates. Only `fusty report` imports this, so that no other command pays for Jinja2."""

import base64
import hashlib
import re
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from fusty.report.html import view
from fusty.text.words import plural, printable

_PACKAGE = "fusty.report.html"
_CODE_SPAN = re.compile(r"`([^`]+)`")


def render(page: view.Page) -> str:
    """Return the page as one HTML document, with its style and its script inside it."""
    script = _own_file("page.js")
    template = _environment().get_template("page.html.j2")
    return template.render(page=page, style=_own_file("page.css"), script=script, script_digest=_digest(script))


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, package_path="."),
        autoescape=True,
        finalize=_as_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(plural=plural, thousands="{:,}".format, with_code=_with_code)
    return environment


def _as_printable(value: object) -> str:
    """Return a value that a template prints, with its control characters spelt out. Jinja2 then escapes it.

    Markup comes only from the templates and the files beside them, and stays as it is.
    """
    return value if isinstance(value, Markup) else printable(str(value))


def _with_code(text: str) -> Markup:
    """Return text as markup, in which whatever stands between two backticks is shown as code."""
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(printable(text)))))


def _own_file(name: str) -> Markup:
    """Return the text of a file in this package, marked so that it is not escaped."""
    return Markup(files(_PACKAGE).joinpath(name).read_text("utf-8"))


def _digest(script: str) -> str:
    """Return the hash by which the page's Content-Security-Policy lets this script run, and no other."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
