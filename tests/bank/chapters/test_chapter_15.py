"""Chapter 15's statements about its two data sets, and the keys of its booklet's multiple-choice parts."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers.bank import list_variants

import xclass as xc
from xclass.bank.chapters.c15_case_studies import mistakes

LOSSES, SHIPS = xc.dataset("schedule_p"), xc.dataset("ships")
TERMS = ["company", "line", "company:line", "accident_year", "line:accident_year"]


@pytest.fixture(scope="module")
def final_fit():
    formula = "log(incurred / premium) ~ 1 + " + " + ".join(f"(1 | {term})" for term in TERMS)
    return xc.fit(formula, LOSSES, variance=xc.VarPower("premium"))


def test_only_some_companies_write_several_lines():
    lines = LOSSES.groupby("company").line.nunique()
    assert ((lines > 1).sum(), len(lines)) == (105, 245)


def test_the_last_fits_likelihood_and_predictions_agree_with_its_v(final_fit):
    y = np.log(LOSSES.incurred / LOSSES.premium).to_numpy()
    V = np.diag(final_fit.variances["residual"] * LOSSES.premium.to_numpy() ** (2 * final_fit.parameters["power"]))
    for term in TERMS:
        label = LOSSES.groupby(term.split(":")).ngroup().to_numpy()
        V += final_fit.variances[term] * (label[:, None] == label)
    by_y, by_one = np.linalg.solve(V, np.column_stack([y, np.ones(len(y))])).T
    mean = by_y.sum() / by_one.sum()
    weighted = by_y - mean * by_one
    deviance = (len(y) - 1) * np.log(2 * np.pi) + np.linalg.slogdet(V)[1] + np.log(by_one.sum()) + y @ weighted
    assert final_fit.loglik == pytest.approx(-deviance / 2, abs=1e-4)
    shared = sum(
        final_fit.variances[name] * (LOSSES[name] == level) for name, level in [("company", 43), ("line", "medmal")]
    )
    new = LOSSES.head(1).assign(company=43, line="medmal", accident_year=1998)
    assert final_fit.predict(new)["conditional"].item() == pytest.approx(mean + shared @ weighted)


def test_the_outliers_are_mostly_low_and_the_company_variance_could_be_zero(final_fit):
    residuals = final_fit.residuals("standardized")
    assert (residuals < -3).sum() > 1.5 * (residuals > 3).sum()
    assert 2 * (final_fit.loglik - final_fit.profile("company", 0).loglik.item()) < 3.84


def test_four_ship_residuals_are_large_and_the_type_variance_could_be_zero():
    formula = "incidents ~ factor(period) + offset(log(service)) + (1 | type) + (1 | year)"
    large = SHIPS[xc.fit(formula, SHIPS, family="poisson").residuals("pearson").abs() > 2]
    assert len(large) == 4
    assert large.query("type == 'E' and year == 65").period.tolist() == [60, 75]
    assert xc.fit(formula + " + (1 | type:year)", SHIPS, family="poisson").intervals().lower["type"] == 0


@pytest.mark.parametrize("exercise_id", ["15-booklet-covariance-test", "15-booklet-fixed-test"])
def test_a_booklet_test_uses_the_mixture_only_for_a_random_slope(exercise_id):
    for exercise, p in list_variants(exercise_id, range(8)):
        point = 5.14 if p.has_random_slope and "covariance" in exercise_id else 5.99
        assert exercise.parts[0].right == f"Compare {2 * (p.logliks[1] - p.logliks[0]):.2f} with {point}"


def test_the_booklet_criterion_selects_the_smallest_ml_value():
    for exercise, p in list_variants("15-booklet-criterion", range(8)):
        value, kind = min((value, kind) for (kind, method), value in p.values.items() if method == "ML")
        assert exercise.parts[0].right == f"Model {p.model_numbers[kind]}, with {p.name} {value:.1f}"


def test_the_criterion_margin_follows_from_the_printed_ml_fits():
    for exercise, p in list_variants("15-booklet-criterion-margin"):
        rows = re.findall(r"maximum likelihood\n.*\n.*\n(.*)", exercise.prompt)
        values = sorted((float(row.split()[p.name == "BIC"]), number) for number, row in enumerate(rows, 1))
        part = exercise.parts[0]
        matches = [
            option
            for option in part.options
            if option.startswith(f"Model {values[0][1]},")
            and abs(float(option.split()[-1]) - values[1][0] + values[0][0]) < 0.15
        ]
        assert (matches, len(part.options)) == ([part.right], 5)


def test_the_two_remedies_match_the_two_summaries_that_stand_out():
    for exercise, p in list_variants("15-two-remedies", range(50)):
        expected = []
        for label, value in zip(p.labels, p.values, strict=True):
            shared = re.search(r"same (\w+) and year", label)
            remedy = (
                f"{shared[1]} by year"
                if shared
                else "AR(1)"
                if "adjacent" in label
                else "growth"
                if "growth" in label
                else "variance function"
            )
            expected += [remedy] if abs(value - (remedy == "variance function")) > 0.2 else []
        part = exercise.parts[0]
        assert [option for option in part.options if all(remedy in option for remedy in expected)] == [part.right]


def compute_relative_errors(counts, variances, cell_size, residual=30):
    """Return the coefficient of variation of each factor's analysis of variance estimator."""
    counts, variances = pd.Series(counts), pd.Series(variances)
    return np.sqrt(2 / (counts - 1)) * (1 + residual * counts / (cell_size * counts.prod()) / variances)


def test_each_claim_on_rows_and_levels_follows_from_the_design():
    for exercise, p in list_variants("15-rows-or-levels", range(40)):
        errors = compute_relative_errors(p.counts, p.variances, p.cell_size)
        model = xc.Model("y ~ " + " + ".join(f"(1 | {name})" for name in p.counts), {**p.variances, "residual": 30})
        for claim in exercise.parts[0].claims:
            names = re.findall("|".join(p.counts), claim.text)
            numbers = [float(x.replace(",", "")) for x in re.findall(r"\d[\d,]*(?:\.\d+)?", claim.text)]
            match claim.mistake:
                case mistakes.PRECISION_ORDER_MISJUDGED:
                    expected = errors[names[0]] < errors[names[1]]
                case mistakes.EFFECT_CONFUSED_WITH_VARIANCE:
                    expected = 1 / p.counts[names[0]] > 1 / p.counts[names[1]]
                case mistakes.ROWS_COUNTED_INSTEAD_OF_LEVELS:
                    doubled = compute_relative_errors(
                        p.counts | {names[0]: 2 * p.counts[names[0]]}, p.variances, p.cell_size
                    )
                    expected = abs(doubled[names[1]] / errors[names[1]] - 0.7) < 0.05
                case mistakes.RELATIVE_ERROR_MISJUDGED:
                    expected = abs(numbers[0] / errors[names[0]] - 1) < 0.1
                case mistakes.CELL_EFFECT_MISJUDGED:
                    expected = "has 1 row," not in exercise.prompt
                case mistakes.RANDOM_EFFECTS_COUNTED:
                    expected = numbers[0] == model.parameters().total
                case mistakes.EBLUPS_MISCOUNTED:
                    expected = numbers[0] == model.sizes(100_000, groups=p.counts)["Z"][1]
                case _:
                    expected = model.correlation(same=names[0]) > model.correlation(same=names[1])
            assert claim.true == bool(expected), claim.text
