"""Writing a path's new name on a line, so that a link's label and its target never come to disagree."""

import re
from posixpath import basename, join, normpath

from fusty.text.claims.paths import standing_alone
from fusty.text.patterns import lazy

_LINK = lazy(
    r"\[(?P<label>(?:[^][]|\[[^][]*+\](?!\())*+)\](?P<destination>\((?:[^()]|\([^()]*+\))*+\)|\[[^][]*+\](?!/))"
)
_TARGET = lazy(r"\(\s*<?(?:mdc:)?((?:[^\s()<>#?]|\([^()]*+\))*+)")
# A word with no dot or slash in it is a label's own word, even if a folder has the same name.
_PATH_IN_LABEL = lazy(r"(?<![\w./@+)\]-])(?=[\w@+-]*+(?:/|\.[\w./]))[\w./@+-]*[\w/]")
_WAY_TO_THE_START = lazy(r"^(?:\.{0,2}/)++")


def with_new_path(line: str, old: str, new: str, *, starts_glob: bool = False) -> str:
    """Return a line with a new path in place of an old one. In a link, the label follows the target."""
    pattern = re.compile(standing_alone(old, starts_glob=starts_glob))

    def renamed(text: str) -> str:
        return pattern.sub(lambda _: new, text)

    def renamed_link(link: re.Match[str]) -> str:
        label = renamed(link["label"])
        destination = renamed(link["destination"])
        if destination == link["destination"]:
            return f"[{label}]{destination}" if _leads_to_the_new(destination, old, new) else link[0]
        if label == link["label"]:
            label = _PATH_IN_LABEL.sub(lambda path: _relabelled(path[0], old, new), label)
        return f"[{label}]{destination}"

    pieces = []
    end = 0
    for link in _LINK.finditer(line):
        pieces += [renamed(line[end : link.start()]), renamed_link(link)]
        end = link.end()
    return "".join([*pieces, renamed(line[end:])])


def _leads_to_the_new(destination: str, old: str, new: str) -> bool:
    """Whether a link's target has been mended already. If it ends in both paths, the longer one counts."""
    target = _TARGET.match(destination)
    if target is None:
        return False
    endings = [path for path in (_bare(old), _bare(new)) if f"/{_bare(target[1])}".endswith(f"/{path}")]
    return max(endings, key=len, default=None) == _bare(new)


def _relabelled(path: str, old: str, new: str) -> str:
    """Return a path in a label as it should read once the link leads to `new`, if it is a spelling of `old`."""
    name = _bare(path)
    slash = "/" if path.endswith("/") else ""
    if name == basename(_bare(old)) and not path.startswith((".", "/")):
        return basename(_bare(new)) + slash
    if f"/{_bare(old)}".endswith(f"/{name}"):
        left_out = _bare(old).removesuffix(name)
        return path.removesuffix(name + slash) + _bare(new).removeprefix(left_out) + slash
    if name.endswith(f"/{normpath(old)}"):
        folder = path.removesuffix(normpath(old) + slash)
        return normpath(join(folder, new)) + slash
    return path


def _bare(path: str) -> str:
    """Return a path without a final slash, or the dots and slashes that it starts with."""
    return _WAY_TO_THE_START.sub("", path).rstrip("/")
