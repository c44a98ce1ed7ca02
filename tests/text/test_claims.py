"""What is read as a claim, and what only tells of the past, a plan or an example."""

import pytest

from fusty.text.claims.reader import claims_in


def names(text):
    claims = claims_in(text)
    return [claim.name for claim in (*claims.paths, *claims.commands, *claims.symbols, *claims.versions)]


def test_one_text_gives_claims_of_each_kind():
    text = "---\nglobs: src/x.py\n---\nRun `make lint` on `src/a.py`, which has `load_all()`.\n\n- React 18\n"
    assert names(text) == ["src/a.py", "lint", "load_all", "React"]


def test_a_verb_that_says_what_a_file_does_is_not_about_its_making():
    assert names("- `src/mail.py` - Creates drafts\n") == ["src/mail.py"]


def test_an_example_in_one_sentence_leaves_the_next_a_claim():
    assert names("Never use macros such as `src/a.rs`. That is enforced by `tests/b.rs`.\n") == ["tests/b.rs"]


def test_the_words_above_a_command_may_say_that_it_makes_something():
    assert names("Generate the icons with:\n\n```sh\nmake icons\n```\n") == ["icons"]


def test_brackets_belong_to_a_path():
    assert names("- web/app/(app)/[id]/page.tsx\n") == ["web/app/(app)/[id]/page.tsx"]


@pytest.mark.parametrize(
    "text",
    [
        "`load_all()` was removed in March.\n",
        "## Deleted components\n\n### Loaders\n\n- `src/a.py`\n",
        "# Review of 2026-02-03\n\n- `src/a.py` is too long.\n",
        "These were removed:\n\n- `src/a.py`\n- `load_all`\n",
        "| before | after |\n|---|---|\n| `load_all()` | `src/a.py` |\n",
        "- [x] Split `src/a.py`\n",
        "Create `src/a.py` next.\n",
        "There is no need for it, so we do without `load_all`.\n",
        "Use names like `load_all`.\n",
        "For example:\n\n```sh\nnode src/a.js\n```\n",
        "```sh\nmkdir src/new\nnpm install\npnpm exec tsc\nnode -e 'src/a.js' > out/a.txt\n```\n",
        "```python\nopen(src/a.py)\n```\n",
    ],
)
def test_this_claims_nothing(text):
    assert names(text) == []


def test_a_section_about_the_past_ends_at_the_next_heading_of_its_level():
    assert names("## Removed\n\n`src/a.py`\n\n## Layout\n\n`src/b.py`\n") == ["src/b.py"]


@pytest.mark.parametrize(
    "text",
    [
        "Never:\n- Touch `src/a.py`.\n",
        "- Recreate `src/a.py`.\n",
        "例如 `src/a.py`。\n",
        "## Layout (例: one)\n\nSee `src/a.py`.\n",
        "## Example 2: a feature\n\nSee `src/a.py`.\n",
        "```\n/archive src/a.py\n```\n",
        "3. Output a JSON report with `overall_score`.\n",
    ],
)
def test_what_is_forbidden_shown_as_an_example_or_yet_to_be_written_is_no_claim(text):
    claims = claims_in(text)
    assert claims.paths + claims.symbols == ()
