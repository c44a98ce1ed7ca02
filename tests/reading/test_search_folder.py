from fusty.reading.cache import ScanCache
from fusty.reading.search_folder import Marks, survey

MARKS = Marks(wanted=frozenset({"kb.yaml"}), of_inner_repositories=frozenset({"kb.yaml"}))


def test_a_survey_stops_at_its_depth_and_keeps_only_names_that_may_mark_a_root(world):
    project = world.project({"main.py": "", "docs/adr/0001-a.md": ""})
    assert survey(project, 1, ScanCache(), MARKS) == {"": ["docs"], "docs": ["adr"]}


def test_a_survey_leaves_out_what_belongs_to_somebody_else(world):
    names = (".git/HEAD", ".cache/a", "vendor/a", "clone/.git/HEAD", "kb/.git/HEAD", "kb/kb.yaml", "docs/a")
    project = world.project(dict.fromkeys(names, ""))
    (project / "link").symlink_to("docs")
    assert sorted(survey(project, 2, ScanCache(), MARKS)) == ["", "docs", "kb"]
