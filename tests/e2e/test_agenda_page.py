"""The agenda prints on one page whichever exercises it has."""

import re
from datetime import date, timedelta

from helpers.browser import open_chromium

from xclass.assignments.assignment import Assignment
from xclass.assignments.set_results import SetResults
from xclass.bank.registry import exercise, list_templates
from xclass.book import get_section
from xclass.planning.route import is_core_template
from xclass.seasons.agenda import AgendaItem
from xclass.seasons.curriculum import create_weeks
from xclass.views.pages import render_page
from xclass.views.season_pages import describe_reading


def test_the_tallest_items_fit_one_page_and_none_is_wider_than_its_column():
    problems = [exercise(template.id, 1500) for template in list_templates() if is_core_template(template)]
    mistakes = [mistake for problem in problems for part in problem.parts for mistake in part.answers_by_mistake]
    title, prompt = (max((getattr(each, field) for each in mistakes), key=len) for field in ("name", "feedback"))
    section = max((get_section(problem.section) for problem in problems), key=lambda each: len(each.title))
    items = [AgendaItem(title, 30, prompt, section, problem, False) for problem in problems]
    assert sum(bool(item.printed_question) for item in items) > 0.95 * len(items)
    longest_week = create_weeks(date.today() + timedelta(15), None, 1)[0]  # its reading is the whole core
    values = {"results": SetResults(Assignment.from_ids(["01-icc"], 0), []), "describe_reading": describe_reading}

    # 980 px is the printable width of US Letter, and A4 is the shorter page.
    with open_chromium(viewport={"width": 980, "height": 700}) as page:
        page.emulate_media(media="print")
        page.set_content(render_page("agenda.html", items=items, next_week=None, **values))
        page.add_style_tag(content=".items { align-items: start; }")
        sizes = page.locator("section").evaluate_all(
            """sections => sections.map(section => [
                section.offsetHeight,
                [section, ...section.querySelectorAll("math[display=block]")].some(
                    each => each.scrollWidth > each.clientWidth + 1),
            ])"""
        )
        assert [item.problem.id for item, (_, is_clipped) in zip(items, sizes, strict=True) if is_clipped] == []
        tallest = [items[index] for index in sorted(range(len(items)), key=sizes.__getitem__)[-3:]]
        page.set_content(render_page("agenda.html", items=tallest, next_week=longest_week, **values))
        for paper in ("Letter", "A4"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper, landscape=True))) == 1
