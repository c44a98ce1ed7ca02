"""The skills that `context` says an agent offers, against those that the real agent sends to the model."""

import os
import re
from pathlib import Path

import pytest

from support.real_agents import run_agent, sent_text

SOUND = "---\nname: {name}\ndescription: {description}\n---\nSteps.\n"


def described(text):
    return SOUND.replace("{description}", text)


def with_line(line):
    return described(f"{{description}}\n{line}")


TEXTS = {
    "sound": SOUND,
    "crlf": SOUND.replace("\n", "\r\n"),
    "folded": described(">\n  Use when: fixing #1\n  {description}"),
    "quoted": described('"Use when: fixing #1 {description}"'),
    "comment-after": described("{description}.  # a remark"),
    "unknown-key": with_line("colour: red"),
    "blank-first": "\n" + SOUND,
    "comment-first": "<!-- a remark -->\n" + SOUND,
    "not-closed": "---\nname: {name}\ndescription: {description}\n\nSteps.\n",
    "no-header": "Steps.\n",
    "space-after-fence": SOUND.replace("---\n", "--- \n"),
    "open-quote": described('"{description}'),
    "colon-on-second-line": described("{description} and\n  more when: asked"),
    "list": described("[{description}]"),
    "colon": described("Use when: {description}"),
    "colon-elsewhere": with_line("note: a: b"),
    "backtick": described("`make` {description}"),
    "two-hints": with_line("argument-hint: [a] [b]"),
    "one-hint": with_line("argument-hint: [a]"),
    "repeated-key": with_line("x: 1\nx: 2"),
    "hash": described("Fix #1 {description}"),
    "mark": "\ufeff" + SOUND,
    "no-description": "---\nname: {name}\n---\nSteps.\n",
    "empty-description": described(""),
    "no-name": "---\ndescription: {description}\n---\nSteps.\n",
    "name-of-64": SOUND.replace("{name}", "{name}" + "a" * 57),
    "name-of-65": SOUND.replace("{name}", "{name}" + "a" * 58),
    "name-with-space": SOUND.replace("{name}", "My {name}"),
    "description-of-1024": described("x" * 1019 + "{description}"),
    "description-of-1100": described("x" * 1095 + "{description}"),
    "description-of-1600": described("x" * 1595 + "{description}"),
    "no-body": SOUND.replace("Steps.\n", ""),
    "manual": with_line("disable-model-invocation: true"),
    "disabled": with_line("disabled: true"),
}
# The folder in which each agent is given the faults, and its own folder in the home.
FOLDERS = {
    "claude": (".claude", ".claude"),
    "codex": (".agents", ".codex"),
    "gemini": (".gemini", ".gemini"),
    "copilot": (".github", ".copilot"),
    "opencode": (".opencode", ".config/opencode"),
    "pi": (".agents", ".pi/agent"),
    "qwen": (".qwen", ".qwen"),
    "cline": (".cline", ".cline"),
}
PROJECT_FOLDERS = (".agents", ".claude", ".codex", ".gemini", ".github", ".opencode", ".pi", ".qwen", ".cline")
# Which of two skills with one name these offer changes from run to run, or cannot be seen.
NO_SURE_WINNER = ("opencode", "cline")


class Skills:
    """Writes skills, each with a name and a description that no other has."""

    def __init__(self, world):
        self.world = world
        self.project = world.home / "src/app"
        self.paths = {}
        world.commit(self.project, {".keep": ""})

    def put(self, label, place, text=SOUND, name=None, encoding="utf-8"):
        """Write a skill at a place, in which `NAME` stands for its name."""
        number = len(self.paths)
        name = name or f"sk{number:03}zz"
        path = Path(str(self.project / place).replace("NAME", name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.format(name=name, description=f"D{number:03}X").encode(encoding))
        self.paths[label] = path
        return path

    def entries(self, agent, start="."):
        """Return what `context` says of each skill, or nothing of one that it does not list."""
        (view,) = self.world.json("context", agent, cwd=self.project / start)["agents"]
        files = {Path(file["path"]).resolve(): file for file in view["files"]}
        return {label: files.get(path.resolve(), {}) for label, path in self.paths.items()}

    def modelled(self, agent, start="."):
        def verdict(entry):
            if not entry.get("listed_characters"):
                return "lost"
            return "named" if entry["flaw"] or agent == "cline" else "described"

        return {label: verdict(entry) for label, entry in self.entries(agent, start).items()}

    def observed(self, agent, start="."):
        sent = sent_text(run_agent(self.world, agent, self.project / start))
        if agent == "gemini":  # it also sends a tree of the project's files
            sent = " ".join(re.findall(r"<available_skills>.*?</available_skills>", sent))
        sent = re.sub(r"<location>.*?</location>|\(file: .*?\)", "", sent)
        return {
            label: "described" if f"D{number:03}X" in sent else "named" if f"sk{number:03}zz" in sent else "lost"
            for number, label in enumerate(self.paths)
        }

    def compare(self, agent, start="."):
        model = self.modelled(agent, start)
        real = self.observed(agent, start)
        assert not {label: f"said {model[label]}, was {real[label]}" for label in real if model[label] != real[label]}
        return real


@pytest.fixture
def skills(world):
    return Skills(world)


def put_every_fault(skills, folder):
    for label, text in TEXTS.items():
        skills.put(label, folder / "NAME/SKILL.md", text)
    skills.put("utf-16", folder / "NAME/SKILL.md", encoding="utf-16")
    skills.put("lower-case", folder / "NAME/skill.md")
    skills.put("deeper", folder / "group/NAME/SKILL.md")
    skills.put("loose", folder / "NAME.md")
    skills.put("hidden", folder / ".NAME/SKILL.md")
    skills.put("sample", skills.paths["sound"].parent / "samples/NAME/SKILL.md")
    policy = skills.put("policy", folder / "NAME/SKILL.md").parent / "agents/openai.yaml"
    policy.parent.mkdir()
    policy.write_text("policy:\n  allow_implicit_invocation: false\n")
    target = skills.put("linked-folder", "store/NAME/SKILL.md").parent
    (folder / target.name).symlink_to(os.path.relpath(target, folder))
    target = skills.put("linked-file", "store/NAME/SKILL.md")
    (folder / target.parent.name).mkdir()
    (folder / target.parent.name / "SKILL.md").symlink_to(target)


@pytest.mark.parametrize("agent", FOLDERS)
def test_context_names_the_skills_that_the_real_agent_offers(world, skills, agent):
    usual, own = FOLDERS[agent]
    start = skills.project / "mid/start"
    put_every_fault(skills, (skills.project if agent == "cline" else start) / usual / "skills")
    for level in ("mid/start", "mid", ".", ".."):
        for folder in PROJECT_FOLDERS:
            skills.put(f"{level}/{folder}", f"{level}/{folder}/skills/NAME/SKILL.md")
    for folder in sorted({own, *PROJECT_FOLDERS}):
        skills.put(f"~/{folder}", world.home / folder / "skills/NAME/SKILL.md")
    if agent not in NO_SURE_WINNER:
        rivals = {start / usual, start / ".agents", skills.project / usual, world.home / own, world.home / ".agents"}
        for folder in sorted(rivals):
            skills.put(f"namesake in {folder}", folder / "skills/NAME/SKILL.md", name="namesake")
    if agent == "codex":
        (world.home / ".codex/config.toml").write_text("[features]\nomit_skill_descriptions = false\n")

    real = skills.compare(agent, "mid/start")

    assert real["sound"] != "lost"
    assert "lost" in real.values()


@pytest.mark.parametrize(("agent", "count"), [("claude", 90), ("copilot", 45)])
def test_past_its_budget_the_real_agent_sends_only_the_names_that_context_says(skills, agent, count):
    for number in range(count):
        skills.put(number, ".claude/skills/NAME/SKILL.md", described("{description}" + "x" * 295))

    real = skills.compare(agent)

    assert (real[0], real[count - 1]) == ("described", "named")


def test_codex_sends_no_descriptions_by_default_and_drops_the_skills_past_its_budget(skills):
    skills.put("hash", ".agents/skills/NAME/SKILL.md", TEXTS["hash"])
    for number in range(600):
        skills.put(number, ".agents/skills/NAME/SKILL.md")

    entries = skills.entries("codex")
    real = list(skills.observed("codex").values())

    assert entries["hash"]["flaw"] is None
    assert (entries[599]["loaded"], entries[599]["flaw"]) == ("never", "over_budget")
    assert "described" not in real
    offered = sum(entry["loaded"] == "on-demand" for entry in entries.values())
    assert offered == pytest.approx(real.count("named"), rel=0.05)


def test_a_setting_raises_claudes_budget(skills):
    for number in range(30):
        skills.put(number, ".claude/skills/NAME/SKILL.md", described("x" * 1000))
    assert skills.entries("claude")[29]["flaw"] == "over_budget"

    (skills.project / ".claude/settings.json").write_text('{"skillListingBudgetFraction": 0.02}')

    assert skills.entries("claude")[29]["flaw"] is None


def test_samples_notes_and_skills_that_were_set_aside_have_no_flaw(skills):
    for folder in (".claude/skills", ".agents/skills"):
        skill = skills.put(folder, f"{folder}/NAME/SKILL.md")
        skills.put(f"{folder} sample", skill.parent / "samples/NAME/SKILL.md", TEXTS["no-header"])
        skills.put(f"{folder} notes", f"{folder}/notes.md", TEXTS["no-header"])
        skills.put(f"{folder} shared", f"{folder}/shared/style.md")
        skills.put(f"{folder} index", f"{folder}/INDEX.md")
        skills.put(f"{folder} archived", f"{folder}/_archive/NAME/SKILL.md")

    for agent in ("claude", "codex", "cursor"):
        assert not [label for label, entry in skills.entries(agent).items() if entry.get("flaw")]


def test_kiro_and_cursor_look_where_their_docs_say(world, skills):
    for folder in (".kiro", ".cursor", ".claude"):
        skills.put(folder, f"{folder}/skills/NAME/SKILL.md")
        skills.put(f"~/{folder}", world.home / folder / "skills/NAME/SKILL.md")

    def offered(agent):
        return {label for label, verdict in skills.modelled(agent).items() if verdict == "described"}

    assert offered("kiro") == {".kiro", "~/.kiro"}
    assert offered("cursor") == {".cursor", "~/.cursor", ".claude", "~/.claude"}
