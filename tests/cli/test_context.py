"""`fusty context`, and its card in the report. tests/agents/ compares what it says with the real agents."""

from support.world import write

RULE = "---\npaths: [api/**]\n---\nRound to cents.\n"


def view_of(world, project, agent, *options):
    (view,) = world.json("context", agent, *options, cwd=project)["agents"]
    return {file["path"].removeprefix(f"{project}/"): file for file in view["files"]}


def test_the_json_has_the_promised_keys_in_the_order_of_loading(world):
    project = world.project({"CLAUDE.md": "@more.md", "more.md": "Be brief.", ".claude/rules/api.md": RULE})
    (view,) = world.json("context", "claude", cwd=project)["agents"]
    assert (view["name"], view["characters"]) == ("claude", 17)
    assert [(file["path"], file["characters"], file["loaded"], file["cut_at_line"]) for file in view["files"]] == [
        (f"{project}/CLAUDE.md", 8, "start", None),
        (f"{project}/more.md", 9, "start", None),
        (f"{project}/.claude/rules/api.md", 15, "on-demand", None),
    ]
    assert view["files"][1]["why"] == "imported by CLAUDE.md:1"


def test_it_says_why_an_agent_never_sees_each_of_the_other_files(world):
    project = world.project({"AGENTS.md": "@more.md", "more.md": "Be brief.", "GEMINI.md": "Use tabs."})
    never = {path: file["why"] for path, file in view_of(world, project, "codex").items() if file["loaded"] == "never"}
    assert never == {"more.md": "it follows no imports", "GEMINI.md": "it is written for another agent"}


def test_the_text_shows_sizes_tokens_bars_and_the_cut(world):
    project = world.project({"AGENTS.md": ("x" * 99 + "\n") * 400})
    text = world.run("context", "codex", cwd=project).stdout
    assert "Codex loads 32,768 characters (about 8,192 tokens) from 1 file at every start." in text
    assert "████████████" in text
    assert "cut at line 328: 40,000 bytes, and the limit is 32,768" in text


def test_sizes_stay_under_their_heading_however_short_or_long_the_paths(world):
    project = world.project({"CLAUDE.md": f"@{'long' * 15}.md", f"{'long' * 15}.md": "x" * 777})
    heading, short, path, long = world.run("context", "claude", cwd=project).stdout.splitlines()[2:]
    assert path.strip() == f"{'long' * 15}.md"
    assert heading.index("s  tokens") == short.index("64 ") + 1 == long.index("777 ") + 2


def test_an_agent_that_follows_imports_in_only_some_files_is_not_said_to_follow_none(world):
    project = world.project({"GEMINI.md": "@./more.md", "more.md": "Be brief."})
    assert view_of(world, project, "copilot")["more.md"]["why"] == "nothing that it loads imports this"


def test_the_json_names_settings_that_do_not_parse_with_the_line_of_the_fault(world):
    project = world.project({"GEMINI.md": "Be brief.", ".gemini/settings.json": '{\n// mine\n"a": 1 "b": 2\n}'})
    (view,) = world.json("context", "gemini", cwd=project)["agents"]
    (bad,) = view["bad_settings"]
    assert bad["path"] == f"{project}/.gemini/settings.json"
    assert "line 3" in bad["cause"]


def test_with_no_agent_named_those_in_use_are_compared(world):
    write(world.home, {".claude/settings.json": "{}", ".codex/config.toml": ""})
    lines = world.run("context", cwd=world.project({"CLAUDE.md": "Be brief."})).stdout.splitlines()
    assert [line.split() for line in lines[:2]] == [["Claude", "Code", "Codex"], ["CLAUDE.md", "start", "never"]]
    assert "Codex loads no instructions here." in lines


def test_with_no_sign_of_any_agent_it_asks_for_a_name(world):
    assert "Name one: claude, codex" in world.run("context", cwd=world.project()).stderr


def test_of_an_import_that_leaves_the_repository_only_the_size_is_taken(world):
    write(world.folder, {"outside.md": "quokka @further.md", "further.md": "More."})
    project = world.project({"QWEN.md": "@../outside.md"})
    world.commit(project)
    assert not any("further" in path for path in view_of(world, project, "qwen"))
    assert "quokka" not in world.run("context", "qwen", cwd=project).stdout


def test_under_ci_none_of_the_persons_files_count(world):
    write(world.home, {".claude/CLAUDE.md": "Mine."})
    project = world.project({"CLAUDE.md": "Ours."})
    assert len(view_of(world, project, "claude")) == 2
    assert list(view_of(world, project, "claude", "--ci")) == ["CLAUDE.md"]


def test_a_file_name_cannot_write_to_the_terminal(world):
    project = world.project({".claude/rules/\x1b[31mred.md": "Be brief."})
    assert "\x1b" not in world.run("context", "claude", cwd=project).stdout


def test_the_report_shows_the_same(world):
    project = world.project(
        {"AGENTS.md": ("x" * 99 + "\n") * 400, "CLAUDE.md": "Be brief.", ".claude/rules/<b>.md": RULE}
    )
    world.run("report", project, "--output", world.folder / "report.html")
    page = (world.folder / "report.html").read_text()
    assert "Codex loads 32,768 characters" in page
    assert '<td class="verdict cut">cut at 328</td>' in page
    assert "CLAUDE.md is read in its place" in page
    assert "rules/&lt;b&gt;.md" in page
