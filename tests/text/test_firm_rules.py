import pytest

from fusty.text.firm_rules import Reversal, is_firm, reversals


@pytest.mark.parametrize(
    "line",
    ["- Never push.", "**IMPORTANT**: run it", "Don’t mock it", "You must test", "Niemals pushen", "不要推送到主分支"],
)
def test_a_line_that_orders_or_forbids_is_firm(line):
    assert is_firm(line)


@pytest.mark.parametrize(
    "line", ["The tests don't run here.", "Pass `--color=always`.", "A must-have", "It is always in sync.", "Use yarn."]
)
def test_a_line_that_only_describes_is_not_firm(line):
    assert not is_firm(line)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never force-push to main.", "Force-push to main is fine."),
        ("- Always use yarn.", "- Never use yarn."),
        ("Do not mock the database in tests.", "Mock the database in tests."),
        ("Use semicolons.", "Don't use semicolons."),
        ("You must squash commits, since it is tidy.", "You must not squash commits, since it is tidy."),
        ("Always run the linter.", "Skip running the linter."),
        ("Niemals direkt auf main pushen.", "Immer direkt auf main pushen."),
        ("Ne jamais pousser sur main.", "Toujours pousser sur main."),
        ("Nunca uses yarn.", "Siempre uses yarn."),
        ("不要推送到主分支", "可以推送到主分支"),
    ],
)
def test_a_rule_that_gains_or_loses_its_negation_is_reversed(old, new):
    assert reversals([old], [new]) == [Reversal(old, new)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never force-push to main.", "Do not force-push to main."),
        ("Never force-push to main.", "Avoid force-pushing to main."),
        ("Never force-push to main.", "Force-pushing to main is forbidden."),
        ("Never force-push to main.", "No force-pushing to main."),
        ("Always use pnpm.", "Always use pnpm, never yarn."),
        ("Never use yarn.", "Use pnpm instead of yarn."),
        ("Never skip the tests.", "Always run the tests."),
        ("Never commit without running tests.", "Always commit with tests running."),
        ("Always use Python 3.", "Never use Python 2."),
        ("Always run tests.", "Never run tests in production."),
        ("Always commit with `--verify`.", "Always commit with `--no-verify`."),
        ("Never commit secrets.", "Keep secrets out of commits."),
        ("Never use npm, yarn or bun.", "Never use yarn or bun, npm."),
        ("Try the cache (`ls`).", "Try the cache, never `ls`."),
        ("The tool exits with 101.", "The tool never exits with 101."),
        ("The build does not work.", "The build works."),
    ],
)
def test_a_rule_that_is_reworded_or_added_to_is_not_reversed(old, new):
    assert reversals([old], [new]) == []
