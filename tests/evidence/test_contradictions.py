import pytest

from fusty.evidence.contradictions import contradictions


@pytest.mark.parametrize(
    ("first", "second", "differs_in"),
    [
        ("Never mock the database in tests.", "Mock the database in tests.", "negation"),
        ("Do not push to main.", "Always push to main.", "negation"),
        ("The dev server listens on port 3000.", "The dev server listens on port 8080.", "number"),
        ("Use pnpm, not npm.", "Always use `yarn` for installs.", "tool"),
        ("Use Node 18.", "Use Node 22.", "number"),
        ("The server listens on port 3000.", "The dev server listens on port 8080.", "number"),
        ("Never use npm.", "Run `npm install` first.", "tool"),
        ("Run the unit tests with jest.", "Run unit tests with vitest.", "tool"),
    ],
)
def test_two_sentences_on_one_subject_are_paired_by_what_differs(first, second, differs_in):
    assert set(contradictions([first, second])) == {(first, second, differs_in)}


@pytest.mark.parametrize(
    "sentences",
    [
        ("Never skip the unit tests.", "Always run the unit tests."),
        ("Never mock the database.", "Do not mock the database."),
        ("Use pnpm, never yarn.", "Use pnpm."),
        ("Use pnpm.", "Use uv."),
        ("The web server listens on port 3000.", "The API server listens on port 8080."),
        ("Deployed build 41 on 2026-06-18.", "Deployed build 57 on 2026-06-22."),
        ("All 202 tests pass.", "All 176 tests pass."),
        ("**Date:** November 22, 2025", "**Date:** November 15, 2025"),
        ("日期不要用 `moment`", "日期不用 `moment`"),
        ("Full suite: 199 passed.", "Full suite: 212 passed."),
        ("The ORM is Prisma 7.6.", "The ORM is Prisma 7."),
        ("Avoid inline styles.", "Prefer classes over inline styles."),
        ("Avoid layout shift.", "Layout shift"),
        ("Never call services directly.", "Unit tests cover handlers in isolation (services called directly)."),
        ("Never use npm.", "Do not run `npm install`."),
        ("The flag `has_status` is never set true.", "The case sets `has_status` true."),
    ],
)
def test_sentences_that_agree_or_speak_of_different_things_are_not_paired(sentences):
    assert contradictions(sentences) == []
