"""Properties of the saved notebooks that nbval does not check."""

import os
import re
import shutil
import subprocess
import sys
from itertools import compress

import nbformat
import pytest
from helpers.workbook import NOTEBOOKS, ROOT, find_notebook, list_sources, load_cells

import xclass as xc
from xclass.bank.registry import get_chapter_titles, list_templates
from xclass.book import load_sections, sort_chapters

DIRECTORIES = ("notebooks", "exercises", "solutions")
READING_ORDER = sort_chapters([0, *get_chapter_titles()])
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
every_chapter = pytest.mark.parametrize("chapter", get_chapter_titles(), ids=lambda number: f"{number:02}-chapter")


@every_notebook
def test_a_notebook_is_saved_executed_and_without_widgets(path):
    code = [cell for cell in load_cells(path) if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    assert not [output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"]
    forbidden_pattern = r"widget-view|widget-state|Box\(children|NBVAL_|nbval-| at 0x|np\.(float|int)64\("
    assert not re.findall(forbidden_pattern, path.read_text(encoding="utf-8"))


@every_notebook
def test_every_saved_figure_is_marked_for_the_dark_theme(path):
    outputs = [output for cell in load_cells(path) for output in cell.get("outputs", [])]
    images = [output for output in outputs if "image/png" in output.get("data", {})]
    assert [image["metadata"].get("needs_background") for image in images] == ["light"] * len(images)


@every_notebook
def test_every_link_target_exists(path):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", "\n".join(list_sources(path, "markdown")))
    assert [target for target in targets if not (path.parent / target).exists()] == []


@every_chapter
def test_a_chapter_has_objectives_figures_cards_and_a_summary(chapter):
    path = find_notebook("notebooks", chapter)
    text, code = "\n".join(list_sources(path, "markdown")), "\n".join(list_sources(path, "code"))
    assert 2000 <= len(re.findall(r"\S*\w\S*", text)) <= (7000 if chapter == 12 else 5500)
    assert "you will be able to" in list_sources(path, "markdown")[0]
    assert "## Summary" in text
    assert "explore_" in code
    assert code.count("xc.ask(") >= 4
    assert sum("image/png" in out.get("data", {}) for cell in load_cells(path) for out in cell.get("outputs", [])) >= 2


@every_chapter
def test_every_exercise_is_set_and_solved_without_its_key(chapter):
    ids = sorted(xc.exercises(chapter))
    problem_set_code = "\n".join(list_sources(find_notebook("exercises", chapter), "code"))
    solutions_code = "\n".join(list_sources(find_notebook("solutions", chapter), "code"))
    assert sorted(re.findall(r'xc\.ask\("(.+?)"\)', problem_set_code)) == ids
    assert sorted(re.findall(r'assert xc\.check\(\s*"(.+?)"', solutions_code)) == ids
    assert not re.search(r"\.(answer|key|parts|solution|mistakes)\b|xclass\.bank", solutions_code)


@every_chapter
@pytest.mark.parametrize("directory", DIRECTORIES)
def test_a_notebook_ends_with_links_to_its_companions_and_the_adjacent_chapters(directory, chapter):
    path = find_notebook(directory, chapter)
    companions = {find_notebook(other, chapter) for other in DIRECTORIES if other != directory}
    index = READING_ORDER.index(chapter)
    adjacent = {find_notebook("notebooks", other) for other in READING_ORDER[index - 1 : index + 2] if other != chapter}
    targets = re.findall(r"\]\((.+?)\)", "".join(load_cells(path)[-1]["source"]))
    assert {(path.parent / target).resolve() for target in targets} == {
        each.resolve() for each in companions | adjacent
    }


@every_chapter
@pytest.mark.parametrize("directory", DIRECTORIES)
def test_the_text_never_mentions_running_cells(directory, chapter):
    text = "\n".join(list_sources(find_notebook(directory, chapter), "markdown"))
    pattern = (
        r"(?i)kernel|shift\+enter|run all|you run (?:this|it)|\brun (?:\w+ ){1,2}cells?\b|(?:code|this) cell|cell shows"
    )
    assert re.findall(pattern, text) == []


@every_chapter
def test_each_solution_is_the_current_one_and_is_followed_by_one_check(chapter):
    cells = load_cells(find_notebook("solutions", chapter))
    sources = ["".join(cell["source"]) for cell in cells]
    for id in xc.exercises(chapter):
        index = sources.index(f'xc.exercise("{id}")')
        assert sources[index + 1] == f"**Solution.**\n\n{xc.exercise(id).solution}", f"{id}: run tools/refresh.py"
        assert re.search(rf'assert xc\.check\(\s*"{id}"', sources[index + 2]), id
    assert sum(cell["cell_type"] == "code" for cell in cells) == 1 + 2 * len(xc.exercises(chapter))


@every_chapter
def test_no_output_is_an_unlabelled_value(chapter):
    bare_value = r"(?:array|[-+\d\s.,e/()\[\]]|True|False)+"
    assert [
        "".join(cell["source"])
        for cell in load_cells(find_notebook("notebooks", chapter))
        for output in cell.get("outputs", [])
        if output.get("data", {}).keys() == {"text/plain"}
        and re.fullmatch(bare_value, "".join(output["data"]["text/plain"]))
    ] == []


@every_chapter
def test_each_core_section_has_a_worked_exam_style_example(chapter):
    required_numbers = {template.section for template in list_templates(chapter) if template.core}
    sections = load_sections(chapter)
    if chapter not in (4, 5, 6, 7, 15, 16):
        required_numbers |= {number for number, each in sections.items() if not each.is_beyond_exam}
    example = re.compile(r"> \*\*Exam-style example\.\*\*.*\*\*Solution\.\*\*", re.DOTALL)
    assert [each for each in sections if each in required_numbers and not example.search(sections[each].text)] == []


@every_chapter
def test_the_text_uses_the_standard_terms(chapter):
    text = "\n".join(list_sources(find_notebook("notebooks", chapter), "markdown"))
    assert len(re.findall(r"(?i)\bluck", text)) <= 1
    assert "null law" not in text.lower()


@every_chapter
def test_a_request_for_a_prediction_is_followed_by_a_hidden_answer(chapter):
    chapter_cells = load_cells(find_notebook("notebooks", chapter))
    texts = ["".join(cell["source"]) for cell in chapter_cells]
    is_hidden = ["xc-reveal" in cell["metadata"].get("tags", []) for cell in chapter_cells]
    request = r"[Bb]efore you look|\bPredict\b|Make a guess|Make your own guess|\bGuess\b"
    assert [
        text for i, text in enumerate(texts) if re.search(request, text) and not any(is_hidden[i + 1 : i + 4])
    ] == []
    assert [text for text in compress(texts, is_hidden) if text.startswith(("#", "xc.ask("))] == []


@every_chapter
def test_the_opening_imports_load_no_numerical_library(chapter):
    imports = list_sources(find_notebook("notebooks", chapter), "code")[0]
    report = "import sys; print(*sorted({'sympy', 'scipy', 'pandas', 'matplotlib'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", f"{imports}\n{report}"], text=True).split() == []


def test_refreshing_keeps_tags_and_drops_other_cell_metadata(tmp_path):
    path = tmp_path / "tagged.ipynb"
    cell = nbformat.v4.new_code_cell("6 * 7", metadata={"tags": ["xc-reveal"], "scrolled": True})
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)
    subprocess.run([sys.executable, ROOT / "tools/refresh.py", path], check=True, capture_output=True)
    (refreshed,) = nbformat.read(path, as_version=4).cells
    assert (refreshed.metadata, refreshed.outputs[0].data["text/plain"]) == ({"tags": ["xc-reveal"]}, "42")


def test_changing_one_key_fails_the_solutions(tmp_path):
    shutil.copytree(ROOT / "xclass", tmp_path / "xclass", ignore=shutil.ignore_patterns("__pycache__"))
    solutions = shutil.copy(find_notebook("solutions", 1), tmp_path)
    module = tmp_path / "xclass/bank/chapters/c01_shared_effects/intraclass_correlation.py"
    source = module.read_text(encoding="utf-8")
    before_key = 'What is the variance between {scenario.clusters}?",\n'
    assert source.count(before_key) == 1
    module.write_text(source.replace(before_key, f"{before_key}1.02 *"), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", "--color=no", solutions]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "PYTHONIOENCODING": "utf-8"}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert re.search(r"\b1 failed, \d+ passed", result.stdout), result.stdout
    assert "01-work-backward" in result.stdout
