import os

import pytest

from support import samples
from support.samples import kb, note
from support.world import write


def titles(world, project, query, *options):
    return [result["title"] for result in world.json("search", query, *options, cwd=project, expect=0)["results"]]


def test_stems_match_titles_and_tags_weigh_more_and_the_snippet_has_its_line(world):
    notes = (note("body", body="One.\n\nWe cached it."), note("tagged", tags="[cache]"), note("t", title="Caching"))
    project = world.project(kb(*notes, *(note(f"n{n}") for n in range(5))))
    assert titles(world, project, "caches") == ["Caching", "tagged", "body"]
    printed = world.run("search", "caches", cwd=project).stdout
    assert "body.md:9" in printed
    assert "We cached it." in printed


def test_a_snippet_of_a_long_line_starts_at_a_word_shortly_before_the_match(world):
    project = world.project(kb(note("a", body="before " * 30 + "needle" + " after" * 30)))
    (found,) = world.json("search", "needle", cwd=project)["results"]
    assert found["snippet"] == "…" + "before " * 7 + "needle" + " after" * 17 + " …"


def test_a_boost_changes_the_order(world):
    notes = (
        note("a", body="cache cache"),
        note("b", "component", body="cache and more"),
        *(note(f"n{n}") for n in range(4)),
    )
    project = world.project(kb(*notes))
    assert titles(world, project, "cache") == ["a", "b"]
    write(project, {"kb.yaml": "search_boost:\n  component: 1.5\n  note: 0.7\n"})
    assert titles(world, project, "cache") == ["b", "a"]
    world.run("config", "set", "types.note.search_boost", "9", "--project", cwd=project)
    assert titles(world, project, "cache") == ["a", "b"]


def test_a_removed_root_leaves_a_warm_index_though_no_file_changed(world):
    project = world.watch({"CLAUDE.md": "## rule\nneedle\n", "docs/adr/0001-a.md": "# choice\nneedle\n"})
    assert sorted(titles(world, project, "needle")) == ["choice", "rule"]
    world.run("remove", project / "docs/adr")
    assert titles(world, project, "needle") == ["rule"]


def test_filters_paths_global_roots_and_all_projects(world):
    project = world.project(kb(note("a", "adr", body="needle", tags="[X]"), **{"sub/b.md": note("b", body="needle")}))
    world.watch({"CLAUDE.md": "## other\nneedle\n"}, "other")
    write(world.home, {".claude/CLAUDE.md": "## mine\nneedle\n"})
    expected = {
        (): "a b mine",
        ("--type", "ADR"): "a",
        ("--tag", "x"): "a",
        ("--root", "agent"): "mine",
        ("sub",): "b",
        ("--all-projects",): "a b mine other",
    }
    assert {more: " ".join(sorted(titles(world, project, "needle", *more))) for more in expected} == expected


FORMATS = {
    "ctx": samples.ctx() | {".context/LEARNINGS.md": "## [2026-01-01-120000] needle\nText.\n"},
    "log": {"lessons.md": "# Lessons\n\n## needle\nText.\n\n## other\nText.\n"},
    "playbook": {".devt/learning-playbook.md": "description: needle\n"},
    "pyrite": kb(note("needle")),
    "markdown": {"docs/adr/0001-a.md": "# needle\n"},
    "memory bank": {"memory-bank/a.md": "# needle\n"},
    "agent": {"CLAUDE.md": "# Guide\n\n## needle\nText.\n\n## other\nText.\n"},
    "aria backlog": samples.aria() | {"intake/rules-backlog.md": "---\n### 2026-01-01 — app — needle\nText.\n"},
    "aria note": samples.aria() | {"guides/a.md": samples.aria_note("needle")},
}


@pytest.mark.parametrize("name", FORMATS)
def test_an_archived_entry_leaves_the_search_and_returns_with_the_flag(world, name):
    project = world.project(FORMATS[name])
    (found,) = world.json("search", "needle", cwd=project)["results"]
    world.run("archive", found["id"], "--yes", cwd=project)
    assert titles(world, project, "needle") == []
    (archived,) = world.json("search", "needle", "--include-archived", cwd=project)["results"]
    assert archived["lifecycle"] == "archived"
    world.run("restore", archived["id"], "--yes", cwd=project)
    assert titles(world, project, "needle", "--include-archived") == titles(world, project, "needle") == ["needle"]


def test_a_superseded_entry_is_hidden_and_then_labelled_with_its_replacement(world):
    text = "---\nid: ADR-001\ntitle: Old needle\ndoc_type: decision\nstatus: superseded\nsuperseded_by: ADR-002\n---\n"
    project = world.project({".devt/memory/decisions/ADR-001-a.md": text})
    assert titles(world, project, "needle") == []
    assert "[superseded by ADR-002]" in world.run("search", "needle", "--include-archived", cwd=project).stdout


def test_compacting_a_real_kb_shrinks_what_a_search_returns_and_loses_no_history(world):
    project = world.copy("pyrite/project-kb")
    everything = ("search", "-n", "999")
    before = titles(world, project, *everything)
    world.run("compact", "--yes", cwd=project)
    assert len(titles(world, project, *everything)) < 0.75 * len(before)
    assert set(before) <= set(titles(world, project, *everything, "--include-archived"))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", ["cpp"]),
        ("foo-bar", ["dash"]),
        ("a:b", ["colon"]),
        ("AND", ["and"]),
        ('"say', ["quote"]),
        ('"say hi"', ["quote"]),
        ("cafe", ["accent"]),
        ("CAFÉ", ["accent"]),
        ("缓存", ["zh"]),
        ("キャッシュ", ["ja"]),
        ("=>", ["arrow"]),
        ("--force", ["flag"]),
        *((text, []) for text in ("", "*", "NEAR(", "'; DROP TABLE entries; --", "title:x", "^", "\udcff", '""')),
    ],
)
def test_whatever_is_typed_is_a_query(world, query, expected):
    bodies = {
        "cpp": "C++",
        "c": "C",
        "dash": "foo-bar",
        "colon": "a:b",
        "and": "this AND that",
        "quote": "say hi",
        "accent": "café",
        "zh": "我们使用缓存来加速",
        "ja": "ここでキャッシュを使う",
        "arrow": "x => y",
        "flag": "use --force",
    }
    project = world.project(kb(*(note(name, body=body) for name, body in bodies.items())))
    assert titles(world, project, query) == expected


def test_results_are_never_stale(world):
    project = world.project(kb(note("a", body="first"), note("b", body="gone"), note("c", body="ghost")))
    assert titles(world, project, "first") == titles(world, project, "first") == ["a"]
    before = (project / "a.md").stat()
    write(project, {"a.md": note("a", body="third")})
    os.utime(project / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert titles(world, project, "first") == []
    assert titles(world, project, "third") == ["a"]
    write(project, {"a.md": note("z", body="older")})
    os.utime(project / "a.md", (0, 0))
    (project / "b.md").unlink()
    (project / "c.md").write_bytes(b"\0" * 99)
    assert [titles(world, project, word) for word in ("older", "third", "gone", "ghost")] == [["z"], [], [], []]


def test_a_nested_instruction_file_is_found_as_soon_as_it_exists(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "x\n", "a/b/c/d/code.py": ""})
    assert titles(world, project, "needle") == []
    assert titles(world, write(project, {"a/b/c/d/CLAUDE.md": "# Deep\nneedle\n"}), "needle") == ["Deep"]


@pytest.mark.parametrize("damage", [b"", b"not a database" * 500, None])
def test_the_index_is_rebuilt_if_it_is_missing_or_corrupt(world, damage):
    project = world.project(kb(*(note(f"n{n}", body="needle") for n in range(7))))
    index = world.home / ".cache/fusty/index.db"
    titles(world, project, "needle")
    index.write_bytes(index.read_bytes()[:4096] + b"\xff" * 40960 if damage is None else damage)
    assert len(titles(world, project, "needle")) == 7


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(note("a", title=f"needle {samples.TOKEN}"), id="in the title"),
        pytest.param(note("a", body="needle", tags=f"[{samples.TOKEN}]"), id="in a tag"),
        pytest.param(note("a", body=f"needle {samples.TOKEN}"), id="in the snippet"),
        pytest.param(note("a", body=f"needle {'word ' * 26}{samples.TOKEN}"), id="cut by the snippet's end"),
    ],
)
@pytest.mark.parametrize("output", ["text", "json"])
def test_no_part_of_a_credential_is_shown(world, text, output):
    printed = world.run("search", "needle", "--format", output, cwd=world.project(kb(text))).stdout
    assert "needle" in printed
    assert samples.TOKEN_VALUE[:8].lower() not in printed.lower()


GUIDE = {
    "CLAUDE.md": "# App\n\n## E2E tests\n\nStart the server, then `make e2e`.\n\n## Style\n\nHow do I indent? Tabs.\n"
    "\n## Units\n\nUnit tests need nothing.\n\n## 部署\n\n周一部署到生产环境。\n\n## CI/CD\n\nIt is slow.\n"
}


@pytest.mark.parametrize("typed", [["how do I run the e2e tests?"], ["how", "do", "I", "run", "the", "e2e", "tests?"]])
def test_a_question_gets_the_best_partial_matches_and_is_told_so(world, typed):
    done = world.run("search", *typed, cwd=world.project(GUIDE))
    assert done.stdout.startswith("E2E tests\n")
    assert "Style" not in done.stdout
    assert "partial matches" in done.stderr


@pytest.mark.parametrize(("question", "title"), [("how do I run e2e", "E2E tests"), ("怎么部署项目", "部署")])
def test_json_has_partial_matches_only_on_request(world, question, title):
    project = world.project(GUIDE)
    assert titles(world, project, question) == []
    (found,) = world.json("search", question, "--partial", cwd=project)["results"]
    assert (found["title"], found["partial"]) == (title, True)


def test_unquoted_words_are_all_needed_and_a_whole_match_brings_no_partial_ones(world):
    project = world.project(GUIDE)
    assert titles(world, project, "tests", "server", "--partial") == ["E2E tests"]
    assert titles(world, project, "slow", "CI/CD") == ["CI/CD"]
    assert "partial" not in world.run("search", "tests", "server", cwd=project).stderr


def test_a_word_that_is_an_existing_path_stays_a_path(world):
    project = world.project(GUIDE | {"server/CLAUDE.md": "## Server tests\n\nThey need Docker.\n"})
    assert titles(world, project, "tests", "server") == ["Server tests"]
    assert "Searched only in `server`" in world.run("search", "docker", "tests", "server", cwd=project).stderr


@pytest.mark.parametrize("mistyped", ["docs/adrr", "./nowhere", "/nowhere", "nowhere/", "NOTES.md", "--jsno"])
def test_a_mistyped_path_or_option_is_an_error_and_no_word(world, mistyped):
    project = world.project(GUIDE | {"docs/a.txt": ""})
    assert "no such file or folder" in world.run("search", "tests", mistyped, cwd=project, expect=2).stderr
