"""`fusty split` on instruction files: what moves, what stays, and what keeps working."""

import json
import random
import re

import pytest

from support import needs, samples
from support.samples import prose
from support.terminal import Terminal
from support.world import tree

LIMIT = 8000
SETTINGS = {".fusty.toml": f"limits.context_characters = {LIMIT}\n"}
TOPICS = "docs/agent-topics"


def bullets(seed, count):
    return "".join(f"- {prose((seed, number), 10)}\n" for number in range(count))


def guide(reference="", size=40):
    """A file a little over the limit, of which "Billing Architecture" is the part to go."""
    return (
        "# Guide\n\nA shop.\n\n## Commands\n\n- Test: `make test`\n\n"
        f"## Code Style\n\n{bullets('style', 75)}\n"
        f"## Billing Architecture\n\n{reference}{bullets('billing', size)}"
    )


def huge(opening=""):
    """A file that is nearly all one section, which therefore has to be cut."""
    return f"# Guide\n\n## Ledger\n\n{bullets('ledger', 125)}\n{opening}{bullets('end', 3)}"


def project_with(world, text, name="CLAUDE.md", **others):
    return world.project({name: text, **SETTINGS, **others})


def split(world, project, *arguments):
    return world.run("split", *arguments, "--yes", cwd=project).stderr


def side_text(project):
    return "".join(path.read_text() for path in sorted(project.glob(f"{TOPICS}/*.md")))


def nudging(world, project):
    return [finding["check"] for finding in world.findings(project) if finding["level"] != "info"]


def test_reference_moves_to_a_file_that_reads_alone_and_a_pointer_says_when_to_read_it(world):
    ledger = f"### Ledger\n\n{bullets('ledger', 36)}"
    project = project_with(world, guide(f"Two parts.\n\n### Invoices\n\nMonthly.\n\n{ledger}", size=0))
    split(world, project)
    side = f"{TOPICS}/billing-architecture.md"
    pointer = f"Read [{side}]({side}) when you change the Billing code or need to know how it works."
    assert (project / "CLAUDE.md").read_text() == guide(f"{pointer} It covers: Invoices; Ledger.\n", size=0)
    assert (project / side).read_text() == (
        "# Billing Architecture\n\nPart of [CLAUDE.md](../../CLAUDE.md).\n\n"
        f"Two parts.\n\n## Invoices\n\nMonthly.\n\n{ledger[1:]}"
    )
    assert world.findings(project) == []


@pytest.mark.parametrize("shape", ["subsections", "bullets"])
def test_little_more_moves_than_it_must(world, shape):
    steps = (f"### Step {number}\n\n" * (shape == "subsections") + bullets(number, 8) for number in range(15))
    project = project_with(world, "# Guide\n\n## Ledger\n\n" + "\n".join(steps))
    split(world, project)
    assert 0.7 * LIMIT < len((project / "CLAUDE.md").read_text()) < 0.85 * LIMIT


@pytest.mark.parametrize(
    "kept",
    [
        "Never push to main.",
        "Do not do any of these:\n\n- force a push\n- skip the hooks",
        "1. Tag the commit.\n2. You MUST wait for CI.\n3. Publish.",
        "Niemals auf main pushen.",
        "Then you do **not** delete the release.",
        "**Use this for all admin pages.**",
        "`send()` guards a closed window. Use in all event loops.",
        "It reads the settings (the only place that does).",
        "It has **no `pull_request` trigger**.",
        "**Key principle:** the backend holds the truth.",
        "所有助手必讀。",
        "Der Review ist zwingend.",
        "@docs/security.md",
        "Run `pnpm lint` and do NOT skip it.",
        "<!-- BEGIN tool -->\nIts words.\n\n### Its heading\n\nMore.\n<!-- END tool -->",
        "<!-- tool:start -->\n\nIts words.\n\n<!-- tool:end -->",
        "<tool-guidelines>\n\nIts words.\n\n</tool-guidelines>",
    ],
)
def test_firm_rules_imports_and_marked_blocks_stay_whole(world, kept):
    project = project_with(world, huge(f"{kept}\n\nA plain line.\n\n"), **{"docs/security.md": "Rotate keys.\n"})
    split(world, project)
    assert f"\n{kept}\n" in (project / "CLAUDE.md").read_text()
    assert nudging(world, project) == []


STYLE = f"# Guide\n\nA shop.\n\n## Code Style\n\n{bullets('style', 75)}\n"
BODY = bullets("body", 42)
RULE = "Never round.\n"
STAYING = {
    "a section with a rule": f"## Billing Architecture\n\n{RULE}\n{BODY}",
    "what a lead-in introduces": f"## Billing\n\n{RULE}\nIt has this part:\n\n### Architecture\n\n{BODY}",
    "what a rule points at": f"## Billing\n\nAlways use these scripts.\n\n### Examples\n\n{BODY}",
    "one of a numbered series": f"## 1. Billing Architecture\n\n{BODY}\n## 2. Tax\n\n{RULE}",
    "a series that runs on": f"## Billing\n\n### 1. Pay\n\n{BODY}\n## Tax\n\n### 2. Levy\n\n{RULE}",
    "one of like siblings": f"## Billing\n\n### Core Modules\n\n{BODY}\n### Plugin Modules\n\n{RULE}",
    "what every task needs": f"## Before Starting Any Task\n\n### Examples\n\n{BODY}",
    "conventions": f"## Billing Conventions\n\n### Examples\n\n{BODY}",
    "advice": f"## Billing Architecture\n\n{BODY.replace('- ', '- Prefer ')}",
    "a footer": f"## Billing Architecture\n\n{BODY}\n---\n\nSee the handbook for more.\n",
    "crumbs": "".join(f"## {name}\n\n{bullets(name, 11)}\n" for name in ("Stack", "Layout", "Glossary", "Routes")),
}


@pytest.mark.parametrize("kind", STAYING)
def test_what_is_no_whole_piece_of_reference_stays_though_the_file_is_over_its_limit(world, kind):
    before = tree(project := project_with(world, STYLE + STAYING[kind]))
    assert "characters over Claude Code's limit" in split(world, project)
    assert tree(project) == before


def test_a_subsection_leaves_a_section_that_has_a_rule(world):
    project = project_with(world, f"{STYLE}## Billing\n\n{RULE}\n### Examples\n\n{BODY}")
    split(world, project)
    assert f"{RULE}\n### Examples\n\nRead [" in (project / "CLAUDE.md").read_text()
    assert BODY in side_text(project)


@pytest.mark.parametrize(
    ("section", "occasion"),
    [
        (
            "## Key Features\n\n### Uploads\n\n{}\n### Plan Mode\n\nIt plans.\n",
            "you use or work on Uploads or Plan Mode",
        ),
        ("## Messaging Protocol\n\n{}", "you work on Messaging Protocol"),
    ],
)
def test_a_pointer_names_the_subject_or_else_the_features(world, section, occasion):
    project = project_with(world, STYLE + section.format(BODY))
    split(world, project)
    assert (project / "CLAUDE.md").read_text().endswith(f".md) when {occasion}.\n")


def test_a_heading_that_names_no_situation_gets_a_plain_pointer_and_keeps_its_words(world):
    project = project_with(world, f"{STYLE}## 記憶庫（AI 助手）\n\n{BODY}")
    split(world, project)
    pointer = ".md) before you change or use anything described under this heading.\n"
    assert (project / "CLAUDE.md").read_text().endswith(pointer)
    assert side_text(project).startswith("# 記憶庫（AI 助手）\n")


def test_a_split_that_goes_a_good_part_of_the_way_is_made_and_says_what_is_left(world):
    project = project_with(world, guide().replace("Style\n\n", f"Style\n\n{bullets('more', 45)}"))
    assert "CLAUDE.md stays" in split(world, project)
    assert bullets("billing", 40) in side_text(project)


def test_a_split_that_would_come_nowhere_near_the_limit_is_offered_and_made_only_for_a_named_file(world):
    before = tree(project := project_with(world, guide().replace("Style\n\n", f"Style\n\n{bullets('more', 150)}")))
    assert 'name the file to `fusty split`, which then moves "Billing Architecture"' in split(world, project)
    assert tree(project) == before
    split(world, project, "CLAUDE.md")
    assert bullets("billing", 40) in side_text(project)


def test_links_anchors_and_definitions_work_on_both_sides(world):
    reference = (
        "### Ledger\n\n[a](docs/a.md#top) ![](img/a.png) [more][m] [own][o] [style](#code-style) [here](#ledger)\n"
        '<img src="img/a.png"> `[code](docs/a.md)` [web](https://example.com/a.md)\n\n'
    )
    text = guide(reference, size=34).replace("A shop.", "A [shop][m] with a [ledger](#ledger).")
    files = {"docs/a.md": "# Top\n", "img/a.png": "x"}
    project = project_with(world, f"{text}\n[m]: docs/a.md\n[o]: img/a.png\n", **files)
    split(world, project)
    side = side_text(project)
    assert "[a](../a.md#top) ![](../../img/a.png) [more][m] [own][o] [style](../../CLAUDE.md#code-style) " in side
    assert '[here](#ledger)\n<img src="../../img/a.png"> `[code](docs/a.md)` [web](https://example.com/a.md)' in side
    assert side.endswith("\n\n[m]: ../a.md\n[o]: ../../img/a.png\n")
    left = (project / "CLAUDE.md").read_text()
    assert "\n[m]: docs/a.md\n" in left
    assert "[o]:" not in left
    assert f"[ledger]({TOPICS}/billing-architecture.md#ledger)" in left


def test_a_link_between_two_parts_follows_its_heading(world):
    text = "# G\n\nSee [b](#deep-b).\n\n## A\n\n### Deep A\n\n[b](#deep-b)\n\n## B\n\n### Deep B\n\n[a](#deep-a)\n"
    project = project_with(world, text)
    items = [{"action": "split", "entries": [name], "title": name} for name in "AB"]
    world.run("apply", "-", "--yes", cwd=project, input=json.dumps({"items": items}))
    assert f"See [b]({TOPICS}/b.md#deep-b)." in (project / "CLAUDE.md").read_text()
    assert "[b](b.md#deep-b)" in (project / TOPICS / "a.md").read_text()
    assert "[a](a.md#deep-a)" in (project / TOPICS / "b.md").read_text()


def test_private_text_stays_out_of_git_through_split_archive_and_restore(world):
    project = project_with(world, guide(), "CLAUDE.local.md")
    world.commit(project, {".gitignore": "CLAUDE.local.md\n"})
    split(world, project)
    world.run("archive", "Code Style", "--yes", cwd=project)
    assert bullets("billing", 40)[-200:] in side_text(project)
    assert world.git(project, "status", "--porcelain").strip() == ""
    world.run("restore", "Code Style", "--yes", cwd=project)
    assert bullets("style", 75) in (project / "CLAUDE.local.md").read_text()


@pytest.mark.parametrize("files", [{"mkdocs.yml": ""}, {".gitignore": "docs/\n"}])
def test_side_files_keep_out_of_docs_that_are_published_or_ignored(world, files):
    project = project_with(world, guide())
    world.commit(project, files)
    split(world, project)
    found = world.json("search", prose(("billing", 39), 10), project)["results"]
    assert [result["path"] for result in found] == ["agent-topics/billing-architecture.md"]


@pytest.mark.parametrize("in_git", [False, True])
def test_a_cited_heading_moves_only_by_plan_and_the_file_that_cites_it_is_named(world, in_git):
    project = project_with(world, guide(), **{"README.md": "# App\n\nSee [this](CLAUDE.md#billing-architecture).\n"})
    if in_git:
        world.commit(project)
    assert "Nothing was moved" in split(world, project)
    plan = {"items": [{"action": "split", "entries": ["Billing Architecture"], "title": "Billing"}]}
    said = world.run("apply", "-", "--yes", cwd=project, input=json.dumps(plan)).stderr
    assert '"Billing Architecture" is referred to by README.md:3' in said


def test_words_that_a_test_looks_for_stay(world):
    project = project_with(world, huge("Invoices go out on the first.\n\n"))
    world.commit(project, {"tests/docs_test.py": 'assert "Invoices go out on the first" in read("CLAUDE.md")\n'})
    split(world, project)
    assert "Invoices go out" in (project / "CLAUDE.md").read_text()
    assert nudging(world, project) == []


def test_a_file_of_rules_is_left_alone_with_the_shortfall_and_other_ways(world):
    text = "# Guide\n\n## Ledger\n\n" + bullets("rules", 130).replace("- ", "- Never ")
    before = tree(project := project_with(world, text))
    said = split(world, project)
    (finding,) = world.findings(project, "heavy-context")
    assert f"CLAUDE.md stays {finding['value'] - LIMIT:,} characters over Claude Code's limit of 8,000." in said
    assert f"`fusty accept {finding['id']}`" in said
    assert tree(project) == before


def test_a_file_that_is_a_small_share_of_the_load_is_split_only_when_named(world):
    rules = {f".claude/rules/{number}.md": bullets(number, 100) for number in range(4)}
    before = tree(project := project_with(world, guide(), **rules))
    assert "more than this one file holds" in split(world, project)
    assert tree(project) == before
    split(world, project, "CLAUDE.md")
    assert bullets("billing", 40) in side_text(project)


def test_a_generated_file_is_left_alone(world):
    before = tree(project := project_with(world, f"<!-- Generated by ruler. -->\n{guide()}"))
    assert "says that it is generated" in split(world, project)
    assert tree(project) == before


def test_a_file_with_no_finding_that_can_nudge_is_split_only_when_named(world):
    before = tree(project := world.project({"CLAUDE.md": samples.sections(25)}))
    split(world, project)
    assert tree(project) == before
    split(world, project, "CLAUDE.md")
    assert world.findings(project) == []


def test_splitting_learnings_raises_nothing_on_untouched_conventions(world):
    learnings = "# L\n\n" + "".join(map(samples.ctx_entry, range(40)))
    files = {".context/LEARNINGS.md": learnings, ".context/CONVENTIONS.md": samples.sections(14, 2)}
    project = world.project(samples.ctx() | files)
    plan = {"items": [{"action": "split", "entries": [".context/LEARNINGS.md:3"], "title": "Early"}]}
    world.run("apply", "-", "--yes", cwd=project, input=json.dumps(plan))
    assert world.findings(project, "too-many-sections") == []


def test_conventions_come_under_both_of_their_limits_and_keep_their_firm_rules(world):
    conventions = samples.sections(20).replace("## Part 19\n\n", "## Part 19\n\n- Never panic.\n")
    project = world.project(samples.ctx() | {".context/CONVENTIONS.md": conventions})
    split(world, project)
    assert "- Never panic." in (project / ".context/CONVENTIONS.md").read_text()
    assert nudging(world, project) == []


def test_room_is_left_for_a_small_file_that_shares_the_limit_and_a_large_one_is_named(world):
    nested = {"api/AGENTS.md": bullets("api", 65), "web/AGENTS.md": bullets("web", 250)}
    project = world.project({"AGENTS.md": samples.sections(30, 19), ".fusty.toml": 'agents = ["codex"]\n', **nested})
    world.commit(project)
    assert "web/AGENTS.md must share Codex's limit with AGENTS.md" in split(world, project)
    assert [finding["path"] for finding in world.findings(project) if finding["level"] != "info"] == ["web/AGENTS.md"]


def test_twins_stay_alike_and_share_their_side_files(world):
    project = project_with(world, guide(), **{"AGENTS.md": guide().replace("# Guide", "# For agents")})
    split(world, project)
    assert "Read [" in (text := (project / "CLAUDE.md").read_text())
    assert (project / "AGENTS.md").read_text() == text.replace("# Guide", "# For agents")
    assert len(list((project / TOPICS).iterdir())) == 1


@pytest.mark.parametrize("named", [(), ("CLAUDE.md",)])
def test_a_link_to_the_file_stays_a_link(world, named):
    project = project_with(world, guide(), "AGENTS.md")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "AGENTS.md: the agent loads" in split(world, project, *named)
    assert (project / "CLAUDE.md").is_symlink()
    assert (project / "CLAUDE.md").read_text().count("Read [") == 1


def test_a_file_in_a_legacy_encoding_gains_only_ascii(world):
    project = project_with(world, guide().replace("Billing", "Größe").encode("cp1252"))
    split(world, project)
    for file in (project / "CLAUDE.md", *(project / TOPICS).iterdir()):
        assert set(re.findall(rb"[\x80-\xff]+", file.read_bytes())) == {"öß".encode("cp1252")}


def test_a_dry_run_gives_an_outline_and_groups_that_a_plan_can_take(world):
    project = project_with(world, guide("Never round.\n\n### Examples\n\n"))
    proposed = world.json("split", "--dry-run", cwd=project)
    assert proposed["outlines"][str(project / "CLAUDE.md")][0] == "5-7 ## Commands (33, for every task)"
    (group,) = proposed["groups"]
    assert group["lines"] == [entry["id"] for entry in group["entries"]]
    item = {"action": "split", "entries": group["lines"], **{key: group[key] for key in ("title", "when", "to")}}
    world.run("apply", "-", "--yes", cwd=project, input=json.dumps({"items": [item], "files": proposed["files"]}))
    by_plan = tree(project)
    world.run("undo", "--yes", cwd=project)
    split(world, project)
    assert tree(project) == by_plan


def test_at_a_terminal_the_person_sees_sizes_and_picks(world):
    project = project_with(world, guide().replace("## Code Style\n\n", "## Code Style\n\n- Never use tabs.\n"))
    terminal = Terminal(world, "split", cwd=project)
    terminal.press("s", after="1      33  Commands")
    terminal.press("9\n", after="Sections of CLAUDE.md")
    terminal.press("2\n", after="Give numbers from 1 to 3")
    terminal.press("y\n")
    terminal.finish()
    text = (project / "CLAUDE.md").read_text()
    assert "- Never use tabs." in text
    assert bullets("billing", 40) in text
    assert bullets("style", 75) in side_text(project)


def random_guide(chance):
    """Return a file of all kinds of blocks, and the lines of it that must stay loaded."""
    blocks, binding = ["# Guide\n"], []
    for number in range(90):
        words = prose(chance.random(), chance.randint(4, 20))
        kind = chance.choices(["heading", "binding", "plain"], [3, 1, 12])[0]
        if kind == "heading":
            title = chance.choice(["Architecture", "Examples", "Rules", "Ledger", "Release", "Layout"])
            blocks.append(f"{'#' * chance.randint(2, 4)} {title} {prose(number, 1)}\n")
        elif kind == "binding":
            form = chance.choice(["Never {}.", "- It MUST {}", "1. Always {}", "| do not {} |", "{} @docs/a.md"])
            binding.append(form.format(words))
            blocks.append(chance.choice(["{}\n", f"- {prose(-number)}\n  {{}}\n"]).format(binding[-1]))
        else:
            table = f"| a | {number} |\n|---|---|\n| {words} | b |\n"
            blocks.append(chance.choice([f"{words}:\n", bullets(words, 4), f"```\n# {words}\n```\n", table, "---\n"]))
    blocks.insert(1, f"## Glossary\n\n{bullets('terms', 30)}\n## Ledger\n")  # so that something is free to move
    return "\n".join(blocks), binding


@pytest.mark.parametrize("seed", range(100 if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else 8))
def test_no_split_unloads_a_firm_rule_or_an_import_or_loses_a_line_or_makes_a_finding(world, seed):
    text, binding = random_guide(random.Random(seed))
    settings = {".fusty.toml": f"limits.context_characters = {int(len(text) * 0.95)}\n"}
    project = project_with(world, text, **settings, **{"docs/a.md": "A.\n"})
    assert nudging(world, project) == ["heavy-context"]
    split(world, project, "CLAUDE.md")
    left = (project / "CLAUDE.md").read_text()
    assert side_text(project)
    assert [line for line in binding if line not in left] == []
    everywhere = {line.lstrip("#") for line in (left + side_text(project)).split("\n")}
    assert [line for line in text.split("\n") if line.lstrip("#") not in everywhere and line != "---"] == []
    assert set(nudging(world, project)) <= {"heavy-context"}


@pytest.mark.parametrize("folder", ["api", ".github"])
def test_a_subfolders_file_keeps_its_side_files_beside_it_where_they_are_still_checked(world, folder):
    files = {f"{folder}/AGENTS.md": guide("See [the map](map.md).\n\n"), f"{folder}/map.md": "# Map\n"}
    world.commit(project := world.project(files))
    split(world, project, f"{folder}/AGENTS.md")
    (project / folder / "map.md").unlink()

    (finding,) = world.findings(project, "broken-link")
    assert finding["path"] == f"{folder}/agent-topics/billing-architecture.md"
    assert not (project / "docs").exists()
