"""The parts from which seeded random layouts are put together, for any agent that reads Markdown."""

import os
import random

from support.real_agents import Layout, long_lines

# Ways to write an import of PATH. Agents disagree on which of them count.
IMPORT_FORMS = (
    *("See @PATH for more.", "See @PATH.", "Read @PATH, then go on.", "@PATH: the rest", "(see @PATH)", "(@PATH)"),
    *("**@PATH**", "_@PATH_", "~~@PATH~~", "**Note**@PATH", '"@PATH"', "@PATH's", "@PATH#part", "@PATH:12"),
    *("[@PATH](x)", "[more](@PATH)", "![see @PATH here](x)", "\\@PATH", "a\\*@PATH", "me@PATH", "@PATH\\"),
    *("# @PATH", "> @PATH", "- @PATH", "1. **A**: @PATH!", "- a\n  - @PATH", "| a |\n|---|\n| @PATH |", "a\n@PATH"),
    *("`@PATH`", "`a @PATH b`", "- `a @PATH b`", "- a\n\n  `b @PATH c`", "```\n@PATH\n```", "a\n\n    @PATH"),
    *("<!-- @PATH -->", "<!-- a --> @PATH", "<!--\na\n-->\n@PATH", "a <!-- @PATH --> b", "- a <!-- @PATH --> b"),
    *("<div>\n@PATH\n</div>", "<div>\n\n@PATH\n\n</div>", "<b>@PATH</b>", "[label]: @PATH"),
)
COMMENTS = (
    *("<!-- a -->", "<!-- a -->\n\n", "<!--\na\n\nb\n-->", "<!-- a --> and more", "a <!-- b --> c", "a\n<!-- b -->\nc"),
    *("- a\n  <!-- b -->", "> <!-- a -->", "```\n<!-- a -->\n```", "<!-- a --><!-- b -->"),
)


class Draft:
    """A layout in the making, with the chance that decides it. Paths are a `Layout`'s."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.files = {}
        self.settings = {}
        self.links = {}

    def chance(self, share):
        return self.random.random() < share

    def pick(self, choices):
        return self.random.choice(list(choices))

    def some(self, choices, share):
        """Return about this share of the choices."""
        return [choice for choice in choices if self.chance(share)]

    def body(self, path, targets=()):
        """Return a text for a file, with an import of each target in one form or another, and perhaps a comment."""
        blocks = [self.import_of(path, target) for target in targets]
        blocks += [self.pick(COMMENTS)] if self.chance(0.3) else []
        self.random.shuffle(blocks)
        blocks += ["<!-- never closed"] if self.chance(0.05) else []
        return "\n\nThen:\n\n".join(blocks) + "\n"

    def import_of(self, importer, target):
        """Return an import of one file in another, by a relative path or from the home folder."""
        written = os.path.relpath(_from_home(target), os.path.dirname(_from_home(importer)))
        if self.chance(0.15):
            written = _from_home(target)
        elif self.chance(0.2):
            written = f"./{written}"
        form = self.pick(IMPORT_FORMS) if self.chance(0.5) else "@PATH"
        return form.replace("PATH", written.replace(" ", "\\ "))

    def long_text(self, lines, width):
        """Return about so many numbered lines, with a few comments among them."""
        count = self.random.randint(lines * 9 // 10, lines * 11 // 10)
        blocks = [long_lines(count // 4, width) for _ in range(4)]
        return "".join(f"{self.pick(COMMENTS)}\n\n{block}" if self.chance(0.4) else block for block in blocks)

    def layout(self, start=".", git=True):
        return Layout(self.files, self.settings, self.links, start=start, git=git)


def _from_home(path):
    return path if path.startswith("~/") else f"~/src/app/{path}"
