"""Remakes report.png from three made-up projects in a throwaway home. Needs git and Chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from fusty.agents.claude.memory import usual_folder

DOCS = Path(__file__).resolve().parent
SHOP = DOCS.parent / "examples/shop"
FUSTY = Path(sys.executable).with_name("fusty")


def run(home: Path, project: Path, *command: str | Path) -> None:
    """Run a command in a project, with nothing of the caller's environment."""
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    subprocess.run(command, cwd=project, env=environment, check=True, input=b"", capture_output=True)


def add_project(home: Path, name: str) -> Path:
    """Watch a copy of the example shop, with its memory, under this name. Return its folder."""
    project = home / "code" / name
    shutil.copytree(SHOP / "project", project)
    shutil.copytree(SHOP / "memory", usual_folder(home / ".claude", project))
    run(home, project, "git", "init", "--initial-branch", "main")
    run(home, project, "git", "add", "--all")
    run(home, project, "git", "-c", "user.name=demo", "-c", "user.email=demo@example.com", "commit", "-m", "Begin")
    run(home, project, FUSTY, "add", ".")
    return project


def write_report(home: Path) -> Path:
    """Let something go wrong in each project, and return the report on them."""
    shop = add_project(home, "shop")
    website = add_project(home, "website")
    # Added last, or the later copies of its memories would be taken for the place to which they moved.
    billing = add_project(home, "billing")
    run(home, shop, FUSTY, "daemon", "--once")

    run(home, shop, "git", "mv", "src/auth.py", "src/login.py")
    for memory in usual_folder(home / ".claude", billing).iterdir():
        memory.unlink()
    with open(usual_folder(home / ".claude", website) / "MEMORY.md", "a") as index:
        index.writelines(f"- Page {number} has moved to the new layout\n" for number in range(240))
    run(home, shop, FUSTY, "daemon", "--once")

    report = home / "report.html"
    run(home, shop, FUSTY, "report", "--output", report)
    return report


def photograph(report: Path) -> None:
    """Save the top of the report, down to the end of the list of projects."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1040, "height": 1000})
        page.goto(report.as_uri())
        # Further down, the names of the memory folders would show where the throwaway home was.
        bottom = page.evaluate("document.querySelector('#projects').getBoundingClientRect().bottom")
        page.screenshot(path=DOCS / "report.png", clip={"x": 0, "y": 0, "width": 1040, "height": bottom + 20})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        photograph(write_report(Path(folder).resolve()))
