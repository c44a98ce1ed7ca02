"""`dead-command`, `dead-symbol` and `wrong-version`. test_dead_paths.py has `dead-path`."""

import json
from unittest import mock

import pytest

from fusty.evidence.git import Git, GitError
from support.scanned import hits, scan
from support.world import write


def package(**keys):
    return {"package.json": json.dumps({"name": "app", **keys})}


def changed(world, guide, before, after, commit=True, name="app"):
    """A repository in which a guide was written, and then some files changed."""
    project = world.project(name=name)
    world.commit(project, {"CLAUDE.md": guide, **before})
    write(project, {path: text for path, text in after.items() if text is not None})
    for path in (path for path, text in after.items() if text is None):
        (project / path).unlink()
    if commit:
        world.commit(project)
    return project


SCRIPTS = {
    "npm run lint": (package(scripts={"lint": "a"}), package(scripts={}, dependencies={"lint": "1"})),
    "pnpm lint": (package(scripts={"lint": "a"}), package(scripts={})),
    "pnpm --filter web lint": ({"web/package.json": '{"scripts": {"lint": "a"}}'}, {"web/package.json": "{}"}),
    "cd web && yarn lint": ({"web/package.json": '{"scripts": {"lint": "a"}}'}, {"web/package.json": "{}"}),
    "make lint": ({"Makefile": "lint docs:\n\ttrue\n"}, {"Makefile": ".PHONY: lint\ndocs:\n\ttrue\n"}),
    "make -j4 lint": ({"Makefile": "lint:\n\ttrue\n"}, {"Makefile": None}),
    "just lint": ({"justfile": "lint *args:\n  true\n"}, {"justfile": "docs:\n  false\n"}),
    "task lint": ({"Taskfile.yml": "tasks:\n  lint: a\n"}, {"Taskfile.yml": "tasks:\n  docs: b\n"}),
    "uv run lint": ({"pyproject.toml": '[project.scripts]\nlint = "a:b"\n'}, {"pyproject.toml": "[project]\n"}),
}


@pytest.mark.parametrize("command", SCRIPTS)
@pytest.mark.parametrize("commit", [True, False], ids=["committed", "not yet"])
def test_a_script_that_left_its_manifest_is_reported(world, command, commit):
    project = changed(world, f"# Guide\n\nRun `{command}`, and make sure it passes.\n", *SCRIPTS[command], commit)
    (hit,) = hits(world, "dead-command", project)
    assert (hit.line, hit.evidence.startswith("commit")) == (3, commit)


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        pytest.param("npm run other", package(scripts={"lint": "a"}), package(), id="it never existed"),
        pytest.param("npm run lint", package(scripts={"lint": "a"}), {"package.json": "{"}, id="it does not parse"),
        pytest.param("pnpm lint", package(scripts={"lint": "a"}), package(dependencies={"lint": "1"}), id="a program"),
        pytest.param("make lint", {"Makefile": "lint:\n"}, {"Makefile": "%:\n\ttrue\n"}, id="a rule for any name"),
        pytest.param("make lint", {"Makefile": "lint:\n"}, {"Makefile": "", "a/Makefile": "lint:\n"}, id="elsewhere"),
    ],
)
def test_a_script_is_not_reported_if(world, command, before, after):
    assert hits(world, "dead-command", changed(world, f"Run `{command}`.\n", before, after)) == []


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("pnpm --filter @app/web lint", 1),
        ("npm run lint -w ./web", 1),
        ("yarn workspace @app/web lint", 1),
        ("pnpm --filter @app/api lint", 0),
        ("pnpm --filter @app/web --filter @app/api lint", 0),
    ],
)
def test_a_script_is_looked_for_in_the_workspace_package_that_is_named(world, command, count):
    before = {
        f"{name}/package.json": json.dumps({"name": f"@app/{name}", "scripts": {"lint": "a"}})
        for name in ("web", "api")
    }
    project = changed(world, f"Run `{command}`.\n", before, {"web/package.json": '{"name": "@app/web"}'})
    assert len(hits(world, "dead-command", project)) == count


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("uv run --group lint pytest", 0),
        ("uv run --with lint pytest", 0),
        ("hatch run -e lint pytest", 0),
        ("pnpm --reporter lint build", 0),
        ("yarn --mutex lint build", 0),
        ("make -o lint build", 0),
        ("just --set lint yes build", 0),
        ("task --output lint build", 0),
        ("uv run --group test lint", 1),
        ("uv run --with=ruff --frozen lint", 1),
        ("npm run --silent lint", 1),
        ("make lint --jobs 4", 1),
    ],
)
def test_the_value_of_an_option_is_not_taken_for_a_script(world, command, count):
    before = {path: text for of_runner, _ in SCRIPTS.values() for path, text in of_runner.items()}
    project = changed(world, f"Run `{command}`.\n", before, dict.fromkeys(before))
    assert len(hits(world, "dead-command", project)) == count


def test_a_script_is_followed_through_its_renames_and_mended_on_every_line(world):
    guide = "Run `npm run {0}` to lint.\n\n```sh\nnpm run {0} -- --fix\nnpm run lint:css\n```\n"
    css = {"lint:css": "b"}
    project = changed(
        world, guide.format("lint"), package(scripts={"lint": "a"} | css), package(scripts={"vet": "a"} | css)
    )
    world.commit(project, package(scripts={"check": "a"} | css))
    world.run("fix", "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == guide.format("check")


DB = "def open_session():\n    pass\n\ndef close_session():\n    pass\n"
RENAMED = {"db.py": DB.replace("open_session", "connect")}


def test_a_symbol_that_left_the_code_is_reported_with_what_took_its_place(world):
    guide = "Call `open_session()` first.\n\nThen `close_session()`, and never `os.system()` or `some_library_call`.\n"
    project = changed(world, guide, {"db.py": DB}, RENAMED | {"NOTES.md": "open_session\n"})
    (hit,) = hits(world, "dead-symbol", project)
    commit = world.git(project, "rev-parse", "--short=7", "HEAD")
    assert (
        hit.message == f'It names "open_session", which left db.py in commit {commit}, where "connect" took its place.'
    )


@pytest.mark.parametrize(
    ("name", "before", "after", "count"),
    [
        pytest.param("MAIL_API_URL", 'environ["MAIL_API_URL"]', "", 1, id="a variable"),
        pytest.param("MAIL_API_URL", 'environ["MAIL_API_URL"]', 'environ[f"{x}_API_URL"]', 0, id="built at run time"),
        pytest.param("open_session", "from library import open_session", "", 0, id="only ever imported"),
        pytest.param("open_session", "# open_session = 1", "", 0, id="only in a comment"),
    ],
)
def test_only_what_the_code_itself_defined_can_die(world, name, before, after, count):
    project = changed(world, f"Use `{name}`.\n", {"db.py": f"{before}\n"}, {"db.py": f"{after}\n"})
    assert len(hits(world, "dead-symbol", project)) == count


def test_a_symbol_that_had_gone_before_its_line_was_written_is_no_claim(world):
    project = changed(world, "Be brief.\n", {"db.py": DB}, RENAMED)
    world.commit(project, {"CLAUDE.md": "We have no `open_session()`.\n"})
    assert hits(world, "dead-symbol", project) == []


def react(version):
    return package(dependencies={"react": version})


def python(requirement):
    return {"pyproject.toml": f'[project]\nrequires-python = "{requirement}"\n'}


@pytest.mark.parametrize(
    ("line", "before", "after", "count"),
    [
        ("React 18", react("^18.2.0"), react("^19.1.0"), 1),
        ("**React**: v18.2", react("^18.2.0"), react("^19.1.0"), 1),
        ("React 18", react("^18.2.0"), package(), 1),
        ("React 18.2", react("^18.2.0"), react("^18.3.0"), 0),
        ("React 17", react("^18.2.0"), react("^19.1.0"), 0),
        ("Wrap it on React 18 or earlier", react("^18.2.0"), react("^19.1.0"), 0),
        ("React 18", react("^18.2.0"), react("^19.1.0") | {"old/package.json": react("18.2.0")["package.json"]}, 0),
        ("Two copies of React 18 got in (#1970)", react("^18.2.0"), react("^19.1.0"), 0),
        ("Batching is automatic since React 18", react("^18.2.0"), react("^19.1.0"), 0),
        ("React 18 → 19", react("^18.2.0"), react("^19.1.0"), 0),
        ("Go 1.21+", {"go.mod": "go 1.21\n"}, {"go.mod": "go 1.26\n"}, 1),
        ("Use `os.Root` (Go 1.24)", {"go.mod": "go 1.24\n"}, {"go.mod": "go 1.26\n"}, 0),
        ("Prefer Go 1.24+ testing features", {"go.mod": "go 1.24\n"}, {"go.mod": "go 1.26\n"}, 0),
        ("Frontend (React 18)", react("^18.2.0"), react("^19.1.0"), 1),
        ("API v1 is frozen", {"go.mod": "require example.org/api v1.2.0\n"}, {"go.mod": "go 1.26\n"}, 0),
        ("Python 3.11", python(">=3.11"), python(">=3.12"), 1),
        ("Python 3.11", python(">=3.11"), python(">=3.10"), 0),
        ("Node.js 18", {".nvmrc": "18\n"}, {".nvmrc": "22\n"}, 1),
        ("It has fetch (Node.js 18)", {".nvmrc": "18\n"}, {".nvmrc": "22\n"}, 0),
        ("Node.js 18+", {".nvmrc": "18\n"}, {".nvmrc": "22\n"}, 0),
        (
            "Axum 0.7",
            {"Cargo.toml": '[dependencies]\naxum = "0.7"\n'},
            {"Cargo.toml": '[dependencies]\naxum = "0.8"\n'},
            1,
        ),
    ],
)
def test_a_version_is_wrong_once_no_manifest_bears_it_out(world, line, before, after, count):
    assert len(hits(world, "wrong-version", changed(world, f"- {line}\n", before, after))) == count


def many_claims(world, count):
    names = [f"name_{number}x" for number in range(count)]
    guide = "".join(
        f"Use `do_{name}` in `src/{name}.py`, by `make {name}`, with {name.title()} 1.0.\n\n" for name in names
    )
    sources = {f"src/{name}.py": f"def do_{name}(): ...\n" for name in names}
    manifests = package(dependencies=dict.fromkeys(names, "1.0.0")) | {"Makefile": f"{' '.join(names)}:\n"}
    after = dict.fromkeys(sources) | package(dependencies=dict.fromkeys(names, "2.0.0")) | {"Makefile": "all:\n"}
    return changed(world, guide, sources | manifests, after, name=f"app{count}")


def test_the_number_of_git_calls_does_not_grow_with_the_number_of_claims(world):
    calls = []
    for count in (2, 30):
        project = many_claims(world, count)
        with mock.patch.object(Git, "run", autospec=True, side_effect=Git.run) as run:
            assert len(scan(world, project).findings) == 4 * count
        calls.append(run.call_count)
    assert calls[0] == calls[1]


def test_when_git_fails_or_the_history_is_cut_off_no_claim_is_dead(world):
    project = many_claims(world, 2)
    with mock.patch.object(Git, "run", side_effect=GitError("git took over 20 seconds")):
        assert scan(world, project).findings == []
    world.git(project, "clone", "-q", "--depth", "1", f"file://{project}", world.folder / "shallow")
    assert scan(world, world.folder / "shallow").findings == []


def since(world, project):
    return [finding["check"] for finding in world.findings(project, None, "--ci", "--since", "HEAD^")]


def test_in_ci_a_symbol_that_moved_and_a_new_line_that_is_true_pass(world):
    guide = "Call `open_session()`.\n"
    before = {"db.py": DB, "Makefile": "lint:\n\ttrue\n"}
    after = {"db.py": "", "session.py": DB, "CLAUDE.md": f"{guide}\nRun `make lint`.\n"}
    assert since(world, changed(world, guide, before, after)) == []


def test_in_ci_the_commit_that_breaks_a_claim_fails(world):
    before = {"db.py": DB, "Makefile": "lint:\n\ttrue\n"}
    project = changed(world, "Call `open_session()`.\n\nRun `make lint`.\n", before, RENAMED | {"Makefile": "a:\n"})
    assert since(world, project) == ["dead-command", "dead-symbol"]


@pytest.mark.parametrize(
    ("command", "old", "new", "mended"),
    [
        ("pnpm pub", "pub", "publish", "pnpm run publish"),
        ("yarn deps", "deps", "audit", "yarn run audit"),
        ("pnpm run pub", "pub", "publish", "pnpm run publish"),
        ("pnpm lint", "lint", "vet", "pnpm vet"),
        ("npm test", "test", "vet", "npm run vet"),
    ],
)
def test_a_mended_command_runs_the_script_and_never_a_built_in(world, command, old, new, mended):
    project = changed(world, f"Run `{command}`.\n", package(scripts={old: "a"}), package(scripts={new: "a"}))
    world.run("fix", "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == f"Run `{mended}`.\n"


def test_mending_a_command_leaves_the_same_words_in_prose(world):
    guide = "Run `make {}` and make lint errors go away.\n"
    project = changed(world, guide.format("lint"), {"Makefile": "lint:\n\ta\n"}, {"Makefile": "vet:\n\ta\n"})
    world.run("fix", "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == guide.format("vet")


@pytest.mark.parametrize(
    ("guide", "old", "new"),
    [
        ("Tests are in `{0}/`.\n\nRun `pytest {0}/`.\n", "test", "tests"),
        ("Models are in `{0}/` and `{0}/*.py`.\n", "src/db", "src/store"),
    ],
)
def test_one_fix_mends_every_way_in_which_a_renamed_folder_is_named(world, guide, old, new):
    before = {f"{old}/a.py": DB, "src/main.py": "pass\n"}
    project = changed(world, guide.format(old), before, {f"{old}/a.py": None, f"{new}/a.py": DB})
    (project / old).rmdir()
    world.run("fix", "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == guide.format(new)


@pytest.mark.parametrize("commit", [True, False], ids=["committed", "not yet"])
@pytest.mark.parametrize("stays", ["", "Keep `open_session()` and `db.py` small.\n"], ids=["all move", "one stays"])
def test_a_dead_claim_stays_dead_when_split_moves_its_line(world, commit, stays):
    line = "Call `open_session()` from `db.py`, as [told](README.md)."
    guide = f"# Guide\n\n## Data\n\n{line}\n\n## Style\n\nBe brief.\n{stays}"
    project = changed(world, guide, {"db.py": DB, "README.md": "# App\n"}, {"db.py": None})
    plan = {"items": [{"action": "split", "entries": ["CLAUDE.md:3-5"], "title": "Data"}]}

    world.run("apply", "-", "--yes", cwd=project, input=json.dumps(plan))
    if commit:
        world.commit(project)

    for check in ("dead-symbol", "dead-path"):
        assert "docs/agent-topics/data.md" in [finding["path"] for finding in world.findings(project, check)]
