"""Chapter 14's worked examples, and the keys of its multiple-choice parts, each checked by a second route."""

import numpy as np
import pytest
from helpers.bank import list_variants
from helpers.scenario_claims import assert_claims_recomputed
from scipy.stats import nct, t

import xclass as xc
from xclass.exact.power import compute_difference_se, compute_power
from xclass.views.chapters.power_and_sample_size import trials

MODEL = xc.Model("(1 | office)", variances={"office": 20, "residual": 380})


@pytest.mark.parametrize(("offices", "claims"), [(10, 120), (40, 30), (2, 2)])
def test_design_effect_and_standard_errors_agree_with_v(offices, claims):
    office = np.repeat(range(offices), claims)
    V = 20 * (office[:, None] == office) + 380 * np.eye(len(office))
    assert float(MODEL.design_effect(n=claims)) == pytest.approx(V.sum() / V.trace())
    for within, arm in ((False, office % 2), (True, np.arange(len(office)) % 2)):
        contrast = (2 * arm - 1) / (len(office) / 2)
        assert float(compute_difference_se(MODEL, claims, offices, within)) == pytest.approx(
            (contrast @ V @ contrast) ** 0.5
        )


def test_the_three_plans_have_the_stated_powers():
    plans = [(30, 40, False), (120, 10, False), (30, 40, True)]
    assert [round(compute_power(5, compute_difference_se(MODEL, *plan)), 2) for plan in plans] == [0.79, 0.38, 0.99]


def test_simulated_power_is_that_of_the_t_test():
    shift = 5 / float(compute_difference_se(MODEL, 60, 10))
    simulated = trials(MODEL, [(10, 60)], saving=5).markdown.splitlines()[-1].split("|")[2]
    assert int(simulated.strip(" %")) / 100 == pytest.approx(nct.sf(t.ppf(0.975, 8), 8, shift), abs=0.04)


@pytest.mark.parametrize("exercise_id", ["14-best-plan", "14-most-precise-plan"])
def test_the_keyed_plan_has_the_smallest_variance(exercise_id):
    for exercise, p in list_variants(exercise_id):
        clusters, size = min(p.plans, key=lambda plan: (p.between + p.within / plan[1]) / plan[0])
        assert exercise.parts[0].right.startswith(f"{clusters} ")
        assert f" with {size} " in exercise.parts[0].right


def test_the_keyed_plan_can_have_any_rank_by_cluster_count():
    ranks = {
        [cluster_count for cluster_count, _ in p.plans].index(int(exercise.parts[0].right.split()[0]))
        for exercise, p in list_variants("14-most-precise-plan", range(30))
    }
    assert ranks == set(range(5))


def test_claims_on_two_plans_match_the_blocks_of_v():
    def list_facts(exercise, p):
        def summarize_plan(offices, claims):
            block = p.between + p.within * np.eye(claims)
            signs = np.resize([1, -1], claims) if "half of its claims" in exercise.prompt else np.ones(claims)
            contrast = signs / (offices * claims / 2)
            return block.sum() / block.trace(), block.mean() / offices, (offices * contrast @ block @ contrast) ** 0.5

        (effect, variance, se), (other_effect, other_variance, other_se) = (summarize_plan(*plan) for plan in p.plans)
        (offices, claims), total = p.plans[0], p.between + p.within
        return {
            "P's design effect": effect,
            "larger design effect": effect > other_effect,
            "effective sample size": total / variance,
            "more precisely": variance < other_variance,
            "more than half": p.between / offices > variance / 2,
            "more power": se < other_se,
            "Under plan P": se,
            "understate": (4 * total / (offices * claims)) ** 0.5 < se,
        }

    assert_claims_recomputed("14-two-plans", list_facts, expects_every_pattern=True)
