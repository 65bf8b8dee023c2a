"""Chapter 3's worked figures and non-numeric keys, by routes that do not use the exact formulas."""

import re

import numpy as np
import pytest
from helpers.bank import list_variants
from helpers.covariance import build_covariance_matrix, build_crossed_matrix, match_labels
from helpers.scenario_claims import assert_claims_recomputed

import xclass as xc
from xclass.formatting import format_matrix
from xclass.views.chapters import crossed_factors as show

HAIL_VARIANCES = {"territory": 0.012, "year": 0.008, "residual": 0.020}
CLAIM_VARIANCES = {"office": 0.04, "adjuster": 0.06, "residual": 0.30}


def test_the_hail_correlations_match_a_simulation():
    generator = np.random.RandomState(0)
    shapes = [(200_000, 2, 1), (200_000, 1, 2), (200_000, 2, 2)]
    y = sum(
        generator.normal(0, variance**0.5, shape)
        for variance, shape in zip(HAIL_VARIANCES.values(), shapes, strict=True)
    ).reshape(-1, 4)
    model = xc.Model("(1 | territory) + (1 | year)", HAIL_VARIANCES)
    exact = [float(model.correlation(same=shared)) for shared in ("territory", "year", ())]
    assert exact == [0.3, 0.2, 0]
    assert np.corrcoef(y.T)[0, 1:] == pytest.approx(exact, abs=0.01)
    assert y.var() == pytest.approx(0.04, rel=0.01)


def test_each_nesting_loses_one_correlation():
    design = xc.Design.from_labels(territory=list("NNSS"), year=[1, 2, 1, 2])
    for outer, inner, labels in [("territory", "year", "NNSS"), ("year", "territory", "1212")]:
        V = xc.Model(f"(1 | {outer}/{inner})", HAIL_VARIANCES).covariance_array(design)
        assert np.allclose(V, HAIL_VARIANCES[outer] * match_labels(labels) + (0.04 - HAIL_VARIANCES[outer]) * np.eye(4))


def test_the_three_fits_match_the_analysis_of_variance():
    claims = show.closed_claims(xc.Model("(1 | office/adjuster)", CLAIM_VARIANCES))
    y = claims["log_days"].to_numpy().reshape(30, 4, 8)
    offices = 32 * y.mean((1, 2)).var(ddof=1)
    people, within = 8 * y.mean(2).var(1, ddof=1).mean(), y.var(2, ddof=1).mean()
    nested = [(offices - people) / 32, (people - within) / 8, within]
    # The four ids differ by less than the residual noise, so their variance is 0 and the fit has offices alone.
    pooled = y.reshape(30, 32).var(1, ddof=1).mean()
    assert 240 * y.mean((0, 2)).var(ddof=1) < pooled
    reused_ids = [(offices - pooled) / 32, 0, pooled]
    assert np.round([nested, reused_ids], 3).tolist() == [[0.037, 0.059, 0.285], [0.05, 0, 0.33]]
    for terms, expected in [
        ("(1 | office) + (1 | person)", nested),
        ("(1 | office/adjuster)", nested),
        ("(1 | office) + (1 | adjuster)", reused_ids),
    ]:
        assert list(xc.fit(f"log_days ~ {terms}", claims).variances.values()) == pytest.approx(expected, abs=1e-5)


def test_the_explorer_reports_wrong_covariances_only_for_reused_ids():
    explorer = show.explore_designs()
    for file in ("Nested", "Crossed"):
        explorer.controls["file"].value = file
        assert "agree" in explorer.caption
    explorer.controls["file"].value = "Recycled"
    assert f"{2 * 3 * 4} of the 66" in explorer.caption  # ids x pairs of offices x pairs of claims
    explorer.controls["adjuster"].value = 0
    assert "agree" in explorer.caption


@pytest.mark.parametrize("exercise_id", ["03-choose-v", "03-pick-v"])
def test_the_keyed_matrix_is_the_covariance_matrix_of_the_rows(exercise_id):
    for exercise, p in list_variants(exercise_id):
        V = build_covariance_matrix(p.residual, (p.variance_a, p.labels_a), (p.variance_b, p.labels_b))
        assert exercise.parts[0].right == f"${format_matrix(V)}$"


def test_exactly_the_pairs_with_one_id_at_two_sites_are_accepted():
    for exercise, p in list_variants("03-false-link"):
        is_false_link = match_labels(p.person_labels) > match_labels(p.site_labels)
        assert exercise.parts[0].right == list(map(tuple, np.argwhere(is_false_link)))


def test_a_table_is_keyed_as_crossed_if_a_row_and_a_column_have_several_filled_cells():
    for exercise, p in list_variants("03-read-the-table"):
        filled = np.array(p.counts) > 0
        assert ("crossed" in exercise.parts[0].right) == (filled.sum(0).max() > 1 and filled.sum(1).max() > 1)


def list_arrangements(prompt):
    """Return each factor other than the site, with whether `prompt` confines its levels to one site."""
    return [(factor, count == "just") for factor, count in re.findall(r"- Each (\w+) deals with (\w+)", prompt)]


def test_the_keyed_equation_has_the_site_subscript_on_the_nested_factors():
    for exercise, _ in list_variants("03-choose-the-equation"):
        subscripts = dict(re.findall(r"([xvw])_\{(.+?)\}", exercise.parts[0].right))
        assert ["j" in subscripts[term] for term in "vw"] == [
            nested for _, nested in list_arrangements(exercise.prompt)
        ]
        assert ("i" in subscripts["x"]) == ("complexity score" in exercise.prompt)


def test_the_formula_is_accepted_with_the_site_after_each_nested_factor():
    for exercise, _ in list_variants("03-formula-for-a-study"):
        response, site, *_ = re.findall(r"`(\w+)`", exercise.prompt)
        terms = [f"{factor}:{site}" if nested else factor for factor, nested in list_arrangements(exercise.prompt)]
        terms += [f"{factor}:{site}" for factor in re.findall(r"interaction of \w+ and (\w+)", exercise.question)]
        terms.append(site)
        assert exercise.parts[0].check(f"{response} ~ " + " + ".join(f"(1 | {term})" for term in terms)), terms


def test_a_term_is_keyed_as_random_if_it_names_a_sampled_factor():
    for exercise, _ in list_variants("03-random-terms"):
        sampled, part = set(re.findall(r"`(\w+)`: .*sampled", exercise.prompt)), exercise.parts[0]
        assert part.true == {option for option in part.options if sampled & set(option.split())}


def test_claims_on_a_table_of_variances_match_an_explicit_matrix():
    def list_facts(exercise, p):
        total, same_cell, same_a, same_b, _ = build_crossed_matrix([[2, 1], [1, 1]], *p.variances)[0]
        covariances, term_count = dict(zip(p.factors, (same_a, same_b), strict=True)), exercise.prompt.count("| `")

        def compare_statistic(compute_value):
            return lambda factor, direction, threshold: (
                (compute_value(covariances[factor]) > float(threshold)) == (direction == "greater")
            )

        pair = r"two \w+ with the same (\w+) but.* is (\w+) than ([\d.]+)\.$"
        return {
            "correlation.* and the same": same_cell / total,
            f"correlation of {pair}": compare_statistic(lambda shared: shared / total),
            f"covariance of {pair}": compare_statistic(lambda shared: shared),
            f"difference between {pair}": compare_statistic(lambda shared: 2 * total - 2 * shared),
            "standard deviation": float(total) ** 0.5,
            r"Sharing only the (\w+)": max(covariances, key=covariances.get),
            "is the sum": same_cell == same_a + same_b,
            "confounded": "*" in exercise.prompt,
            r"has (\d) parameters": 1 + term_count,
        }

    assert_claims_recomputed("03-table-statements", list_facts, expects_every_pattern=True)
