"""Operating the offline sheet as a member would."""

from xclass.questions.choice import LetteredPart
from xclass.questions.grids import Build, Grid
from xclass.views.sheet import render_sheet


def open_sheet(page, assignment, path):
    """Write the sheet of `assignment` to `path`, and open it afresh."""
    path.write_text(render_sheet(assignment), encoding="utf-8")
    page.goto("about:blank")
    page.goto(path.as_uri())


def double_click(root, label):
    root.get_by_role("button", name=label, exact=True).dblclick()


def enter_name(page, name):
    page.get_by_label("Your name").press_sequentially(name)
    double_click(page, "Open the set")


def correct_name(page, name):
    double_click(page, "Correct my name")
    page.get_by_label("Corrected name").fill(name)
    double_click(page, "Save my name")


def switch_member(page, name):
    double_click(page, "I am someone else")
    enter_name(page, name)


def get_text_inputs(page):
    return page.locator(".exercise:visible input[type=text]")


def get_typed_answers(page):
    return get_text_inputs(page).evaluate_all("inputs => inputs.map(input => input.value)")


def enter_answers(page, problems, answers):
    """Enter the text of each part of each of `problems` with the part's own controls."""
    for number, (problem, part_answers) in enumerate(zip(problems, answers, strict=True), 1):
        part_locators = page.locator(f'.exercise[data-number="{number}"]:visible .part')
        for index, (part, answer) in enumerate(zip(problem.parts, part_answers, strict=True)):
            locator = part_locators.nth(index)
            if not answer:
                continue
            if isinstance(part, Build):
                cells = answer.split("; ")
                for cell in cells:
                    locator.get_by_label(f"Add to {cell}", exact=True).fill(str(cells.count(cell)))
            elif isinstance(part, Grid):
                locator.get_by_label(answer, exact=True).check()
            elif isinstance(part, LetteredPart):
                for value in answer.split(", "):
                    locator.locator(f'[value="{value}"]').check()
            else:
                locator.locator("input").press_sequentially(answer)


def save_submission(page, directory, label="Save hand-in"):
    """Download the hand-in into `directory`, and return its path."""
    with page.expect_download() as download:
        double_click(page, label)
    path = directory / download.value.suggested_filename
    download.value.save_as(path)
    return path
