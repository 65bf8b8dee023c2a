"""Chapter 10's worked examples, and the keys of its multiple-choice parts, each checked by a second route."""

import re

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from helpers.bank import list_variants

import xclass as xc
from xclass.formatting import format_matrix
from xclass.views.chapters import estimation as show


@pytest.mark.parametrize(("method", "shop"), [("ML", 72 / 3 - 4), ("REML", 72 / 2 - 4)])
def test_six_repairs_give_the_closed_form_variances_and_likelihood(method, shop):
    six = show.repairs(A=[12, 16], B=[18, 22], C=[24, 28])
    fit = xc.fit(show.FORMULA, six, method)
    assert fit.variances == pytest.approx({"shop": shop, "residual": 8}, rel=1e-5)
    V, r = np.kron(np.eye(3), shop + 8 * np.eye(2)), six.days.to_numpy() - 20
    ml = -(6 * np.log(2 * np.pi) + np.linalg.slogdet(V)[1] + r @ np.linalg.solve(V, r)) / 2
    assert fit.loglik == pytest.approx(ml + (method == "REML") * np.log(2 * np.pi / np.linalg.inv(V).sum()) / 2)


def test_the_simulated_bias_matches_the_chi_square_law():
    generator = np.random.RandomState(0)
    squares, residual_share = 12.2 * generator.chisquare(5, 200_000), 3.2 * generator.chisquare(24, 200_000) / 24
    for fits, divisor in zip(show.simulate_estimates((5,) * 6, 3000).values(), (6, 5), strict=True):
        expected = np.maximum(squares / divisor - residual_share, 0)
        assert fits.shop.mean() == pytest.approx(expected.mean(), abs=0.4)
        assert (fits.shop == 0).mean() == pytest.approx((expected == 0).mean(), abs=0.02)


def test_rescaling_a_covariate_changes_only_the_reml_likelihood():
    data = xc.dataset("hachemeister")
    for method, difference in [("ML", 0), ("REML", np.log(4))]:
        a, b = (xc.fit(f"severity ~ {x} + (1 | state)", data, method).loglik for x in ("quarter", "I(quarter / 4)"))
        assert b - a == pytest.approx(difference, abs=1e-6)


@pytest.mark.parametrize("algorithm", show.COLOR_BY_ALGORITHM)
def test_each_algorithm_reaches_the_fit(algorithm):
    data = show.create_unbalanced_repairs()
    optimum = list(xc.fit(show.FORMULA, data).variances.values())
    assert show.trace_iterations(data, algorithm, (2, 10))[-1] == pytest.approx(optimum, abs=2e-3)


def test_em_increases_the_likelihood_from_a_start_where_newton_fails():
    data = show.create_unbalanced_repairs()
    shop, residual = show.trace_iterations(data, "EM", (30, 50), max_steps=30).T
    assert (np.diff(xc.Likelihood(show.FORMULA, data).at({"shop": shop, "residual": residual})) > 0).all()
    assert show.trace_iterations(data, "Newton-Raphson", (30, 50))[-1].min() < 0


@pytest.mark.parametrize(("kind", "is_unbiased"), [("MCAR", [1, 1, 1]), ("MAR", [1, 0, 0]), ("MNAR", [0, 0, 0])])
def test_each_method_is_unbiased_only_under_its_dropout_mechanisms(kind, is_unbiased):
    assert [np.abs(means - 70).max() < 1 for means in show.estimate_means_after_dropout(kind).values()] == is_unbiased


def test_the_unbalanced_example_has_the_stated_gls_mean_and_variance():
    model = xc.Model("(1 | shop)", variances={"shop": 9, "residual": 16})
    solution = model.solve(xc.Design.from_labels(shop=["A"] + ["B"] * 16), [28] + [21] * 16)
    assert [float(solution.beta["intercept"]), float(solution.beta_variance[0])] == pytest.approx([23, 50 / 7])


@pytest.mark.parametrize("exercise_id", ["10-the-other-fit", "10-other-method"])
def test_the_other_method_changes_only_the_cluster_standard_deviation(exercise_id):
    for exercise, p in list_variants(exercise_id):
        factor = (p.m - 1) / p.m if p.given_method == "REML" else p.m / (p.m - 1)
        residual_share = p.residual_sd**2 / p.n
        other_sd = ((p.given_sd**2 + residual_share) * factor - residual_share) ** 0.5
        assert exercise.parts[0].right.startswith(f"Fixed intercept {p.mean:.2f},")
        assert exercise.parts[0].right.endswith(f"StdDev {other_sd:.2f}, residual StdDev {p.residual_sd:.2f}")


@pytest.mark.parametrize("exercise_id", ["10-rescale", "10-new-units"])
def test_the_rescaled_d_leaves_v_unchanged(exercise_id):
    for exercise, p in list_variants(exercise_id):
        Z = sp.Matrix([[1, 30], [1, 70]])
        inverse = (Z * sp.diag(1, sp.Rational(1, p.divisor))).inv()
        assert exercise.parts[0].right == f"${format_matrix(inverse * Z * p.D * Z.T * inverse.T)}$"


def test_simulated_ml_fits_average_the_expected_estimate():
    ((exercise, p),) = list_variants("10-expected-estimate", [0])
    cluster, generator = np.repeat(np.arange(p.cluster_count), p.cluster_size), np.random.RandomState(0)
    Y = generator.normal(0, p.between**0.5, (p.cluster_count, 3000))[cluster] + generator.normal(
        0, p.within**0.5, (len(cluster), 3000)
    )
    data = pd.DataFrame({"y": Y[:, 0], "cluster": cluster, "region": cluster % p.region_count, "years": cluster**2})
    fitted = xc.fit(f"y ~ factor(region) + {'years' if p.has_covariate else 1} + (1 | cluster)", data, "ML")
    assert fitted.refit(Y).cluster.mean() == pytest.approx(exercise.parts[0].key, abs=0.8)


def test_the_unlabeled_fits_can_be_told_apart_and_agree_on_the_slope_only_if_balanced():
    for exercise, p in list_variants("10-unlabeled-fits", range(10)):
        assert p.sds["REML"][0] > p.sds["ML"][0] + 0.05
        ml, reml = (
            xc.fit("y ~ tenure + (1 | cluster)", p.data, method).fixed.estimate["tenure"] for method in ("ML", "REML")
        )
        assert (abs(ml - reml) < 1e-8) == ("from 2 to 12" not in exercise.prompt)


def test_only_the_right_pair_of_fits_describes_the_same_data():
    for exercise, p in list_variants("10-comparable-fits"):
        described = [(response, fixed if method == "REML" else None) for response, fixed, _, method in p.fits]
        (part,) = exercise.parts
        matches = [
            option for option in part.options if len({described[int(n) - 1] for n in re.findall(r"\d", option)}) == 1
        ]
        assert matches == [part.right]


def test_the_remedy_follows_from_the_printed_figures():
    for exercise, _ in list_variants("10-choose-remedy", range(40)):
        if matrix := re.search(r"pmatrix\}(.*)\\end", exercise.prompt):
            V = np.array(re.findall(r"-?\d+", matrix[1]), dtype=float).reshape(4, 4)
            assert np.linalg.eigvalsh(V).min() > 0 and V.sum() < V.trace()
            expected = "implied" if np.ptp(V.diagonal()) < 10 else "unstructured"
        else:
            slope, residual = (
                float(re.search(rf"{name} \| \S+ \| (\S+)", exercise.prompt)[1]) for name in ("Slope", "Residual")
            )
            largest = float(re.search(r"about 0 to ([\d,]+)", exercise.prompt)[1].replace(",", ""))
            expected = "Restart" if residual > 100 else "Rescale" if slope * largest > residual / 10 else "Remove"
        assert expected in exercise.parts[0].right


def test_the_claimed_row_counts_match_a_table_of_the_gaps():
    checked_count = 0
    for exercise, p in list_variants("10-dropout-statements"):
        is_observed = np.ones((p.fleet_count, p.year_count), bool)
        is_observed[: p.leaver_count, p.last_year :] = False
        counts = {"model": is_observed.sum(), "ANOVA": is_observed[is_observed.all(axis=1)].size}
        for claim in exercise.parts[0].claims:
            if match := re.search(r"(\w+) uses ([\d,]+)", claim.text):
                assert claim.true == (counts[match[1]] == int(match[2].replace(",", "")))
                checked_count += 1
    assert checked_count
