"""Cards and the contents panel against axe-core, which `npm ci` installs in extension/."""

import pytest
from helpers.browser import Lab, expect, open_chromium
from helpers.workbook import ROOT

import xclass as xc

AXE_SCRIPT = ROOT / "extension/node_modules/axe-core/axe.min.js"
LIST_FINDINGS = """async () => {
    const {violations} = await axe.run(['.xc-card', '.xc-button', '#xc-contents'], {iframes: false});
    return violations
        .filter(({impact}) => impact === 'serious' || impact === 'critical')
        .flatMap(({id, nodes}) => nodes.map(node => `${id}: ${node.html.slice(0, 120)} ${node.any[0]?.message}`));
}"""


def list_one_exercise_per_kind_of_part():
    ids_by_kind = {}
    for id in xc.exercises():
        for part in xc.exercise(id).parts:
            ids_by_kind.setdefault(type(part), id)
    return sorted(set(ids_by_kind.values()))


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_cards_and_contents_have_no_serious_finding(tmp_path, dark):
    if not AXE_SCRIPT.exists():
        pytest.skip("axe-core is missing; run `npm ci` in extension/")
    cards = [f"xc.ask({id!r})" for id in list_one_exercise_per_kind_of_part()]
    panels = [f"xc.{name}()" for name in ("Review", "Mastery", "MockExam", "Homework", "AssignForm", "GradeForm")]
    panels += ["xc.OwnData()", "show.explore_shares()", "DesignLab()"]
    imports = "import xclass as xc\nfrom xclass.views.chapters import shared_effects as show\n"
    with open_chromium(viewport={"width": 1280, "height": 720}) as page, Lab(page, tmp_path / "workbook", dark) as lab:
        lab.open_cells(imports + "from xclass.views.design_lab import DesignLab", 'xc.ask("01-icc")', *cards, *panels)
        card = lab.find_card("01-icc ·")
        for index, answer in enumerate([xc.exercise("01-icc").parts[0].answer, "12345"]):
            card.locator("input").nth(index).fill(answer)
            card.locator("input").nth(index).press("Enter")
        card.get_by_role("button", name="Hint").last.click()
        card.get_by_role("button", name="Show solution").click()
        lab.notebook.get_by_role("button", name="Start a new mock").click()
        expect(lab.notebook.get_by_role("timer")).to_be_visible()
        lab.expect_no_faults()
        page.add_script_tag(path=AXE_SCRIPT)
        expect(lab.notebook.locator(".noUi-handle:not([aria-label])")).to_have_count(0)
        findings = page.evaluate(LIST_FINDINGS)
        assert not findings, "\n".join(findings)
