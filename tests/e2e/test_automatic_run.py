"""Which code runs without being asked, and what the reading view conceals."""

import json
import re
import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import nbformat
import pytest
from helpers.browser import Lab, expect, open_chromium
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from xclass.book import get_source_directory

REVIEW = "exercises/review.ipynb"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with open_chromium() as page, Lab(page, tmp_path_factory.mktemp("workbook")) as lab:
        yield lab


def open_copy(lab, path, edit_notebook):
    notebook = nbformat.read(get_source_directory() / REVIEW, as_version=4)
    edit_notebook(notebook)
    (lab.folder / path).parent.mkdir(exist_ok=True)
    nbformat.write(notebook, lab.folder / path)
    lab.open(path)


def list_code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_edited_code_runs_only_from_the_button_and_asks_again_after_a_restart(lab):
    marker = lab.folder / "exercises/marker"
    open_copy(lab, REVIEW, lambda notebook: notebook.cells.append(new_code_cell("open('marker', 'a').write('x')")))
    expect(lab.notebook.get_by_text("open('marker'")).to_be_visible()
    assert not marker.exists()
    lab.run_button.click()
    expect(lab.notebook.locator(".xc-card")).to_have_count(2)
    lab.wait_until(marker.exists)
    expect(lab.run_button).to_be_hidden()

    lab.click_menu_item("Kernel", "Restart Kernel…")
    lab.page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(lab.run_button).to_be_visible()
    expect(lab.notebook.locator("[inert] .xc-card")).to_have_count(2)
    assert marker.read_bytes() == b"x"


def test_a_card_runs_alone_without_its_imports_having_run(lab):
    open_copy(lab, "alone.ipynb", lambda notebook: notebook.cells.append(new_code_cell("xc.ask('01-icc')")))
    lab.notebook.get_by_role("button", name="Show everything").click()
    lab.notebook.locator(".cm-content").last.click()
    lab.page.keyboard.press("Control+Enter")
    expect(lab.notebook.locator(".xc-card")).to_contain_text("01-icc")


def test_neither_neighboring_modules_nor_saved_outputs_run_with_shipped_code(lab):
    directory = lab.folder / "received"
    directory.mkdir()
    for name in ("xclass", "ipywidgets", "anywidget", "fsrs", "pyarrow", "numexpr", "ipykernel_launcher", "own_module"):
        (directory / f"{name}.py").write_text("open('marker', 'w').close()", encoding="utf-8")

    def add_script(notebook):
        for cell in list_code_cells(notebook):
            cell.outputs = [new_output("display_data", {"application/javascript": "window.hasRunSavedScript = true"})]

    open_copy(lab, "received/copy.ipynb", add_script)
    lab.find_card("Your progress").get_by_role("button", name="Refresh").click()
    assert not (directory / "marker").exists()
    assert lab.page.evaluate("window.hasRunSavedScript") is None

    open_copy(lab, "received/own.ipynb", lambda notebook: notebook.cells.append(new_code_cell("import own_module")))
    lab.run_button.click()
    lab.wait_until((directory / "marker").exists)


def test_shipped_code_does_not_run_unasked_in_another_kernel(lab):
    directory = lab.private_directory / "data/kernels/other"
    directory.mkdir(parents=True)
    arguments = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": arguments, "display_name": "Other", "language": "python"}
    (directory / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    open_copy(lab, "other.ipynb", lambda notebook: notebook.metadata.kernelspec.update(name="other"))
    expect(lab.run_button).to_be_visible()
    expect(lab.notebook.locator(".xc-card")).to_have_count(0)


def test_each_run_of_answer_cells_is_concealed_behind_one_button(lab):
    def add_answers(notebook):
        list_code_cells(notebook)[0].metadata.tags = ["xc-show-code"]
        notebook.cells[1:1] = [
            new_markdown_cell(text, metadata={"tags": ["xc-reveal"] if "answer" in text else []})
            for text in ("First answer", "First answer, continued", "Second question", "Second answer")
        ]

    open_copy(lab, "predictions.ipynb", add_answers)
    expect(lab.notebook.locator(".xc-card")).to_have_count(2)
    expect(lab.notebook.get_by_text("import xclass")).to_be_visible()
    answers = lab.notebook.locator(".jp-MarkdownOutput:visible").filter(has_text=re.compile("(First|Second) answer"))
    buttons = lab.notebook.get_by_role("button", name="Show the answer")
    expect(buttons).to_have_count(2)
    expect(answers).to_have_count(0)
    buttons.first.click()
    expect(answers).to_have_count(2)
    expect(buttons).to_have_count(1)
    lab.notebook.get_by_role("button", name="Show everything").click()
    expect(answers).to_have_count(3)
    expect(lab.notebook.get_by_text("xc.Review()")).to_be_visible()


@pytest.mark.parametrize("endpoint", ["contents", "positions", "progress", "inspection"])
def test_endpoints_require_the_token(lab, endpoint):
    body = b'{"sources": []}' if endpoint == "inspection" else None
    url = f"{lab.server['url']}xclass/{endpoint}"
    with urlopen(f"{url}?token={lab.server['token']}", body, timeout=60) as response:
        assert isinstance(json.load(response), dict)
    with pytest.raises(HTTPError, match="403"):
        urlopen(url, body, timeout=60)
