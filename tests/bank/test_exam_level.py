"""The bank as a whole: its size at the exam's level, and that guessing does not pay."""

from collections import Counter

import pytest
from helpers.bank import VARIANTS

import xclass as xc
from tools.guessing import count_cue_truths, list_claim_truths, score_letters, score_option_strategies
from xclass.bank.glossary import get_sort_key, load_terms
from xclass.bank.registry import get_chapter_titles, list_templates
from xclass.book import get_section
from xclass.questions.statements import Statements

EXAM_TERMS = """heteroscedastic, homoscedastic, heterogeneous variance, between-subject, within-subject, time-varying,
time-invariant, clustered longitudinal, variance component, null distribution, confounded, aliased, H_0, H_A, box plot,
studentized, Pearson, likelihood distance, Cook, MDFFITS, covariance ratio, covariance trace, PRESS, Satterthwaite,
Kenward-Roger, varIdent, lme(, SAS"""


def test_the_core_has_enough_exam_standard_exercises():
    counts = Counter(each.task for each in list_templates() if each.core and each.difficulty == 3)
    assert counts.total() >= 160
    assert counts["B4"] >= 24


def test_a_third_of_the_three_statement_exercises_have_a_scenario():
    items = [each for each in map(xc.exercise, xc.exercises()) if isinstance(each.parts[0], Statements)]
    assert 3 * sum("sections" not in item.parameters for item in items) >= len(items)


def test_each_pattern_has_a_booklet_with_f_tables_and_box_plots():
    for chapter in range(17, 22):
        prompts = [xc.exercise(each.id).prompt for each in list_templates(chapter) if each.booklet]
        assert len(prompts) >= 6
        assert all("numDF" in prompt and "box plot" in prompt.lower() for prompt in prompts), chapter
        assert prompts[0].count(" fit by ") >= (12 if chapter in (18, 21) else 6)


def test_no_strategy_for_options_is_5_points_from_chance():
    advantages = {name: score.advantage for name, score in score_option_strategies(xc.exercises(), VARIANTS).items()}
    assert {name: advantage for name, advantage in advantages.items() if abs(advantage) > 0.05} == {}


def test_no_strategy_wins_most_variants_of_an_exercise():
    scores = {(id, name): s for id in xc.exercises() for name, s in score_option_strategies([id], VARIANTS).items()}
    assert [key for key, score in scores.items() if score.advantage > 0.5] == []


def test_no_letter_is_5_points_above_chance():
    advantages = {name: score.advantage for name, score in score_letters(xc.exercises(), VARIANTS).items()}
    assert {name: advantage for name, advantage in advantages.items() if advantage > 0.05} == {}


def test_no_cue_word_is_10_points_from_chance():
    counts_by_cue = count_cue_truths(list_claim_truths(get_chapter_titles(), VARIANTS))
    assert {
        cue: counts for cue, counts in counts_by_cue.items() if 10 * max(counts.values()) > 6 * counts.total()
    } == {}


@pytest.mark.parametrize("term", " ".join(EXAM_TERMS.split()).split(", "))
def test_each_of_the_exams_terms_is_in_a_question(term):
    questions = (xc.exercise(each.id, v).question for each in list_templates() if each.core for v in VARIANTS)
    assert any(term.lower() in question.lower() for question in questions)


def test_each_glossary_term_is_defined_once_and_occurs_in_its_section():
    terms = load_terms()
    assert [name for name, count in Counter(get_sort_key(term.name) for term in terms).items() if count > 1] == []
    assert [t.name for t in terms if get_sort_key(t.name) not in get_sort_key(get_section(t.section).text)] == []
