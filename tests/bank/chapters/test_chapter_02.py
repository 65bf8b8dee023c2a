"""Chapter 2's worked figures and matrix keys, by simulation, expected mean squares and explicit matrices."""

import re

import numpy as np
import pytest
import sympy as sp
from helpers.bank import list_variants
from helpers.covariance import build_covariance_matrix, build_nested_matrix, estimate_one_way_variances
from helpers.scenario_claims import assert_claims_recomputed

import xclass as xc
from xclass.formatting import format_matrix
from xclass.views.chapters import nested_factors as show

VARIANCES = {"office": 0.04, "adjuster": 0.06, "residual": 0.30}


def build_model(**changes):
    return xc.Model("(1 | office/adjuster)", variances=VARIANCES | changes)


def test_the_three_correlations_match_a_simulation():
    generator = np.random.RandomState(0)
    office, adjuster, residual = (generator.normal(0, variance**0.5, (4, 400_000)) for variance in VARIANCES.values())
    claims = office[[0, 0, 0, 1]] + adjuster[[0, 0, 1, 2]] + residual
    exact = [build_model().correlation(same=same) for same in ("adjuster", "office", ())]
    assert exact == [sp.Rational(1, 4), sp.Rational(1, 10), 0]
    assert build_model().variance() == sp.Rational(2, 5)
    assert claims.var() == pytest.approx(0.4, abs=0.003)
    assert np.corrcoef(claims)[0, 1:] == pytest.approx(np.array(exact, float), abs=0.005)


def test_the_refitted_correlation_matches_expected_mean_squares():
    assert round(show.compute_refitted_correlation(build_model(), 2, 10), 3) == 0.171
    for adjusters, claims in [(1, 5), (2, 10), (12, 2), (5, 1), (3, 30)]:
        office, _ = estimate_one_way_variances(build_nested_matrix(adjusters, claims, *VARIANCES.values()))
        assert show.compute_refitted_correlation(build_model(), adjusters, claims) == pytest.approx(office / 0.4)


def test_a_balanced_refit_moves_nine_nineteenths_to_the_office():
    data = build_model().simulate(show.staffing(60, 2, 10), seed=1)
    full, dropped = (xc.fit(f"y ~ (1 | {term})", data).variances for term in ("office/adjuster", "office"))
    assert dropped["office"] == pytest.approx(full["office"] + full["office:adjuster"] * 9 / 19, rel=1e-4)
    assert sum(dropped.values()) == pytest.approx(sum(full.values()), rel=1e-4)


def test_one_claim_each_merges_the_adjuster_with_the_residual():
    for claims, merged in [(1, True), (2, False)]:
        design = show.staffing(2, 2, claims)
        alternative = build_model(adjuster=0.35, residual=0.01)
        assert (build_model().covariance_matrix(design) == alternative.covariance_matrix(design)) == merged
        assert build_model().identify(design).identified != merged


def build_matrix_of_rows(rows, outer, inner, residual):
    """Return V of `rows`, where "A1" is outer group A and inner group 1."""
    return build_covariance_matrix(residual, (outer, [row[0] for row in rows]), (inner, rows))


@pytest.mark.parametrize("exercise_id", ["02-choose-v", "02-pick-v"])
def test_the_keyed_matrix_is_the_covariance_matrix_of_the_rows(exercise_id):
    for exercise, p in list_variants(exercise_id):
        V = build_matrix_of_rows(p.rows, p.outer, p.inner, p.residual)
        assert exercise.parts[0].right == f"${format_matrix(V)}$"


def test_exactly_the_entries_with_the_target_value_are_accepted():
    for exercise, p in list_variants("02-find-the-pair"):
        V = build_matrix_of_rows(p.rows, *p.variances)
        assert exercise.parts[0].right == list(map(tuple, np.argwhere(np.equal(V, p.target))))


def list_random_factors(prompt):
    """Return the factors that `prompt` describes as sampled, less the last if it has one row for each level."""
    sampled = re.findall(r"samples \d+ of [^`]*`(\w+)`", prompt)
    return sampled[:-1] if "records one " in prompt else sampled


def test_the_keyed_call_nests_the_sampled_factors_that_group_rows():
    for exercise, _ in list_variants("02-choose-the-call", range(40)):
        assert exercise.parts[0].right == f"`random = ~ 1 | {'/'.join(list_random_factors(exercise.prompt))}`"
        assert len(exercise.parts[0].options) == 5


def test_no_distractor_is_a_random_interaction_with_the_treatment():
    for exercise, _ in list_variants("02-choose-the-call", range(40)):
        treatment = re.findall(r"`(\w+)`", exercise.prompt)[-1]
        assert not any(f"/{treatment}" in option for option in exercise.parts[0].options)


def test_levels_are_not_asked_when_each_inner_group_has_one_row():
    for exercise, p in list_variants("02-study-statements", range(40)):
        assert p.sizes[-1] > 1 or "would be a level" not in exercise.question


def test_separate_terms_for_the_sampled_factors_are_accepted():
    for exercise, _ in list_variants("02-formula-for-a-study"):
        response, *factors = re.findall(r"`(\w+)`", exercise.prompt)
        random_factors = list_random_factors(exercise.prompt)
        fixed_factors = [factors[-1], *(["district"] if "compare all" in exercise.prompt else [])]
        terms = [*fixed_factors, *(f"(1 | {factor})" for factor in random_factors)]
        assert exercise.parts[0].check(f"{response} ~ {' + '.join(terms)}")


def test_claims_on_a_matrix_match_the_generating_variances():
    def list_facts(exercise, p):
        outer, inner, residual = p.variances
        assert format_matrix(build_matrix_of_rows(p.rows, *p.variances)) in exercise.prompt
        V = build_nested_matrix(2, 2, *p.variances)
        return {
            r"correlation of two \w+ with the same \w+ is": V[0, 1] / V[0, 0],
            "correlation.* but different": V[0, 2] / V[0, 0],
            "difference between": V[0, 0] + V[2, 2] - 2 * V[0, 2],
            "intercepts is": inner,
            "The residual variance": residual,
            "larger variance": inner > outer,
            r"Responses (\d) and (\d)": lambda i, j: p.rows[int(i) - 1] == p.rows[int(j) - 1],
            r"come from (\d)": len(set(p.rows)),
        }

    assert_claims_recomputed("02-matrix-statements", list_facts, expects_every_pattern=True)


def test_claims_on_a_study_match_its_list_of_rows():
    def list_facts(exercise, p):
        outer, inner = re.search(r"\| (\w+)/(\w+)", exercise.prompt).groups()
        rows = list(np.ndindex(*p.sizes))
        outer_groups, inner_groups = {row[:1] for row in rows}, {row[:2] for row in rows}
        return {
            r"(\w+) is nested in": inner,
            r"has (\d+) random effects": len(outer_groups) + len(inner_groups),
            r"has (\d) covariance": 3,
            r"has (\d) parameters": 1 + len(p.covariates) + 3,
            "variance components model": "~ 1," in exercise.prompt,
            "confounded": len(inner_groups) == len(rows),
            r"into (\d+) independent": len(outer_groups),
            r"each (\w+) was first.* level (\d)": lambda owner, level: {inner: "2", outer: "3"}[owner] == level,
            "share both": len(inner_groups) < len(rows),
        }

    assert_claims_recomputed("02-study-statements", list_facts, expects_every_pattern=True)
