"""Remakes report.png from the example project, giving it the history that its entries' dates imply. Needs Chromium."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent

with tempfile.TemporaryDirectory() as home:
    project = shutil.copytree(DOCS.parent / "examples/app", Path(home, "toolshed"))
    env = {
        "HOME": home,
        "PATH": "/usr/bin:/bin",
        "GIT_AUTHOR_NAME": "demo",
        "GIT_COMMITTER_NAME": "demo",
        "EMAIL": "demo",
    }

    def run(*command: str | Path, day: str = "2026-12-25") -> None:
        subprocess.run(command, cwd=project, env=env | {"GIT_AUTHOR_DATE": f"{day}T12:00:00Z"}, check=True, input=b"")

    files = {path: re.split(r"(?=^## \[)", path.read_text(), flags=re.M) for path in project.glob(".context/[LD]*.md")}
    files[project / ".context/LEARNINGS.md"] += (f"## [2026-12-{day}] Winter lesson{day}\n" for day in (10, 14, 21, 22))
    run("git", "init", "-q", "-b", "main")
    for day in sorted({entry[4:14] for _, *entries in files.values() for entry in entries}):
        for path, (title, *entries) in files.items():
            path.write_text(title + "".join(entry for entry in entries if entry[4:14] <= day))
        run("git", "add", "-A")
        run("git", "commit", "-qm", day, day=day)
    fusty = Path(sys.executable).with_name("fusty")
    run(fusty, "add", ".")
    run(fusty, "report", "--today", "2026-12-25", "-o", page_file := Path(home, "report.html"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 800})
        page.goto(page_file.as_uri())
        page.screenshot(path=DOCS / "report.png")
