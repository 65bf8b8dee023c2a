"""Chapter 9's worked examples, and the keys of its multiple-choice parts, each checked by a second route."""

import re
from itertools import combinations

import numpy as np
import pytest
from helpers.bank import list_variants
from helpers.scenario_claims import assert_claims_recomputed
from scipy.linalg import toeplitz

import xclass as xc
from xclass.formatting import format_matrix
from xclass.views.chapters.covariance_structures import create_gallery_matrix


def test_the_worked_random_slope_model_has_the_stated_v():
    Z = np.array([[1, 0], [1, 1], [1, 2]])
    model = xc.Model("y ~ t + (t | fleet)", D=[[4, -1], [-1, 2]], variances={"residual": 1})
    V = model.matrices(at={"t": [0, 1, 2]}).V
    assert V.tolist() == (Z @ [[4, -1], [-1, 2]] @ Z.T + np.eye(3, dtype=int)).tolist()
    assert (V[2, 2], V[1, 2]) == (9, 5)


@pytest.mark.parametrize("structure", ["AR(1)", "Compound symmetry", "Toeplitz", "Unstructured", "Diagonal"])
def test_the_gallery_is_positive_definite(structure):
    assert min(np.linalg.eigvalsh(create_gallery_matrix(structure, rho / 10))[0] for rho in range(9)) > 0


def parse_matrix(latex):
    rows = latex.strip("$").removeprefix(r"\begin{pmatrix}").removesuffix(r"\end{pmatrix}").split(r"\\")
    return np.array([row.split("&") for row in rows], float)


def test_only_the_keyed_d_is_symmetric_and_positive_semidefinite():
    for exercise, _ in list_variants("09-possible-d"):
        (part,) = exercise.parts
        for option in part.options:
            D = parse_matrix(option)
            assert (D[0, 1] == D[1, 0] and np.linalg.eigvalsh(D)[0] >= 0) == (option == part.right)


def test_the_keyed_r_decays_with_calendar_time():
    for exercise, p in list_variants("09-choose-r"):
        lags = np.abs(np.subtract.outer(p.years, p.years))
        assert parse_matrix(exercise.parts[0].right) == pytest.approx(p.sd**2 * float(p.rho) ** lags)


@pytest.mark.parametrize("exercise_id", ["09-choose-v", "09-slope-matrix"])
def test_the_keyed_v_is_z_d_z_plus_r(exercise_id):
    for exercise, p in list_variants(exercise_id):
        Z = np.column_stack([np.ones(3), p.times])
        assert parse_matrix(exercise.parts[0].right) == pytest.approx(
            Z @ [[p.d00, p.d01], [p.d01, p.d11]] @ Z.T + p.residual * np.eye(3)
        )


@pytest.mark.parametrize("exercise_id", ["09-unequal-v", "09-group-matrix"])
def test_the_keyed_v_scales_only_the_residuals_of_trucks(exercise_id):
    for exercise, p in list_variants(exercise_id):
        sds = [float(p.residual_sd * p.ratio) if kind == "truck" else p.residual_sd for kind in p.kinds]
        assert parse_matrix(exercise.parts[0].right) == pytest.approx(p.intercept_sd**2 + np.diag(sds) ** 2)


def test_the_keyed_marginal_distribution_has_the_fixed_mean_and_both_covariances():
    for exercise, p in list_variants("09-implied-marginal"):
        V = p.between + p.within * np.array([[1, p.rho], [p.rho, 1]])
        assert format_matrix([[p.b0 + p.b1 * t] for t in (1, 2)]) in exercise.parts[0].right
        assert format_matrix(V) in exercise.parts[0].right


@pytest.mark.parametrize(
    ("exercise_id", "name"), [("09-var-ident", "ratio"), ("09-variance-function", "delta"), ("09-ar1-output", "phi")]
)
def test_the_parameters_are_the_printed_estimates(exercise_id, name):
    for exercise, p in list_variants(exercise_id):
        assert f"StdDev: {float(p.intercept_sd):.3f} {float(p.residual_sd):.3f}" in " ".join(exercise.prompt.split())
        assert f"{float(getattr(p, name)):.3f}\n```" in exercise.prompt.replace(" ", "")


def test_the_key_is_the_only_valid_d_or_the_only_invalid_one():
    for exercise, _ in list_variants("09-valid-d"):
        (part,) = exercise.parts
        for option in part.options:
            D = parse_matrix(option)
            is_valid = D[0, 1] == D[1, 0] and np.linalg.eigvalsh(D)[0] >= 0
            assert (is_valid != ("**not**" in part.question)) == (option == part.right)


def test_the_keyed_r_is_the_correlation_matrix_scaled_by_each_years_standard_deviation():
    for exercise, p in list_variants("09-residual-matrix"):
        sds = p.stated ** (1 if p.is_sd else 0.5) * np.array([1, 1, p.ratio], float)
        expected = np.outer(sds, sds) * float(p.rho) ** np.abs(np.subtract.outer(p.years, p.years))
        assert parse_matrix(exercise.parts[0].right) == pytest.approx(expected, abs=0.0051)


def test_the_keyed_product_is_that_of_the_printed_matrices():
    for exercise, _ in list_variants("09-multiply-out"):
        Z, D, R = map(parse_matrix, re.findall(r"\\begin.*?\\end\{pmatrix\}", exercise.prompt))
        assert parse_matrix(exercise.parts[0].right) == pytest.approx(Z @ D @ Z.T + R)


def test_the_random_intercept_is_in_the_conditional_mean_or_the_marginal_covariance():
    for exercise, p in list_variants("09-marginal-distribution"):
        (part,) = exercise.parts
        mean, covariance = re.findall(r"\\begin.*?\\end\{pmatrix\}", part.right)
        is_marginal = "marginal" in part.question
        assert mean.count("u_i") == (0 if is_marginal else 2)
        assert parse_matrix(mean.replace("+ u_i", "")).ravel().tolist() == [p.b0 + p.b1 * t for t in (1, 1 + p.lag)]
        expected = p.between * is_marginal + p.within * toeplitz([1, float(p.rho) ** p.lag])
        assert parse_matrix(covariance) == pytest.approx(expected)


def parse_sas_estimates(prompt):
    return [float(value) for value in re.findall(r"(-?\d+\.\d{4})\n", prompt)]


def test_the_keyed_v_follows_from_the_printed_sas_table():
    for exercise, _ in list_variants("09-sas-matrix"):
        common, *rho, residual = parse_sas_estimates(exercise.prompt)
        expected = common + residual * toeplitz(sum(rho) ** np.arange(3))
        assert parse_matrix(exercise.parts[0].right) == pytest.approx(expected)


def test_only_the_keyed_variance_function_reproduces_the_table():
    sizes = np.array([1, 2, 4, 8])
    for exercise, p in list_variants("09-choose-weights"):
        (part,) = exercise.parts
        sds = np.array(p.values, float) ** (0.5 if "Residual variance" in exercise.prompt else 1)
        for option in part.options:
            delta = float(re.search(r"= (.*)\$", option)[1])
            multipliers = sizes**delta if "varPower" in option else np.exp(delta * sizes)
            assert (np.ptp(np.log(sds / multipliers)) < 0.02) == (option == part.right)


def test_the_keyed_arguments_match_the_printed_equations():
    functions = {r"\sigma^2_{": "1 | region", r"\sigma^2_t": "1 | year", "e^{2": "varExp", r"^{2\delta}": "varPower"}
    for exercise, _ in list_variants("09-equation-to-call"):
        key, prompt = exercise.parts[0].right, exercise.prompt
        slope = "year" if "u_{1i}" in prompt else "size" if "u_{2i}" in prompt else "1"
        assert key.startswith(f"`random = ~ {slope} | fleet`")
        assert [name in key for name in functions.values()] == [latex in prompt for latex in functions]
        assert ("corAR1" in key) == (r"\rho" in prompt)


def test_the_keyed_symbolic_matrix_evaluates_to_the_exact_one():
    values = {r"\sigma_u": 3, r"\sigma_1": 2, r"\sigma_2": 5, r"\sigma_3": 7, r"\sigma": 2, r"\rho": 0.5, "0": 0}

    def evaluate_factor(latex):
        if match := re.fullmatch(r"e\^\{(\d)\\delta\}", latex):
            return np.exp(0.1 * int(match[1]))
        return values[latex.removesuffix("^2")] ** (2 if latex.endswith("^2") else 1)

    for exercise, _ in list_variants("09-call-to-matrix"):
        (part,) = exercise.parts
        residual = xc.Residual(
            **({"structure": "ar1", "rho": 0.5} if "corAR1" in exercise.prompt else {}),
            ident=("t", {1: 1, 2: 2.5, 3: 3.5}) if "varIdent" in exercise.prompt else None,
            exp=("t", 0.1) if "varExp" in exercise.prompt else None,
        )
        expected = np.array(residual.matrix(3, 4, at={"t": [1, 2, 3]} if residual.function else None), float)
        expected += 9 * ("random =" in exercise.prompt and "V_i" in part.question)
        entries = re.split(r" & | \\\\ ", re.search(r"pmatrix\}(.*)\\end", part.right)[1])
        actual = [
            sum(np.prod([evaluate_factor(factor) for factor in term.split(r"\,")]) for term in entry.split(" + "))
            for entry in entries
        ]
        assert actual == pytest.approx(expected.ravel())


def test_each_statement_on_variance_functions_agrees_with_the_span_of_the_log_variances():
    regions, exposures = np.repeat(["North", "South", "East", "West"], 3), np.tile([1.0, 2, 5], 4)
    covariates = {"": [], "varExp": [exposures], "varPower": [np.log(exposures)]}

    def list_judges(_, p):
        # Each model's log variance is a linear combination of these vectors.
        bases = {
            str(number): [*(np.isin(regions, pool) * 1.0 for pool in pools), *covariates[function]]
            for number, (pools, function) in p.models.items()
        }
        return {
            r"(\d) is nested in Model (\d)": lambda a, b: np.linalg.matrix_rank(bases[a] + bases[b]) == len(bases[b]),
            r"(\d) has (\d) more .* (\d)": lambda a, count, b: len(bases[a]) - len(bases[b]) == int(count),
            r"(\d) has (\d) covariance": lambda a, count: len(bases[a]) + 1 == int(count),
            r"Model (\d) has .*delta = (\d)": lambda a, delta: not np.ptp(int(delta) * bases[a][-1]),
            r"Under Model (\d)": lambda a: not np.ptp(np.array(bases[a])[:, :3], axis=1).any(),
        }

    assert_claims_recomputed("09-nested-variances", list_judges, range(50))


def test_each_statement_on_a_matrix_agrees_with_a_reconstruction_of_it():
    def list_judges(_, p):
        V = np.array(p.V, float)
        assert np.linalg.eigvalsh(V)[0] > 0
        C = V / np.sqrt(np.outer(V.diagonal(), V.diagonal()))
        is_symmetric = np.allclose(V, toeplitz(V[0, [0, 1, 1, 1]]))

        def compute_change_variance(first, second):
            contrast = np.eye(4)[int(first) - 1] - np.eye(4)[int(second) - 1]
            return contrast @ V @ contrast

        return {
            r"compound symmetry": lambda: is_symmetric,
            r"AR\(1\)": lambda: np.allclose(V, V[0, 0] * toeplitz(C[0, 1] ** np.arange(4))),
            r"Toeplitz": lambda: np.allclose(V, toeplitz(V[0])),
            r"homoscedastic residuals": lambda: is_symmetric and V[0, 1] >= 0,
            r"free variance": lambda: all(V[pair] == V[0, 1] >= 0 for pair in combinations(range(4), 2)),
            r"are homoscedastic": lambda: not np.ptp(V.diagonal()),
            r"are heteroscedastic": lambda: np.ptp(V.diagonal()),
            r"years (\d) and (\d) is greater than \$(.*)\$": lambda s, t, bound: (
                C[int(s) - 1, int(t) - 1] > float(bound)
            ),
            r"more strongly": lambda: abs(C[0, 1]) > abs(C[0, 3]) + 1e-9,
            r"year (\d) to year (\d) has variance (\d+)": lambda s, t, value: (
                compute_change_variance(s, t) == int(value)
            ),
        }

    assert_claims_recomputed("09-judge-the-matrix", list_judges, range(50))


def test_each_statement_on_a_sas_table_agrees_with_z_d_z_plus_r():
    def list_judges(exercise, _):
        d00, d01, d11, car, truck = parse_sas_estimates(exercise.prompt)
        Z = np.column_stack([np.ones(5), np.arange(5)])
        cars, trucks = (Z @ [[d00, d01], [d01, d11]] @ Z.T + residual * np.eye(5) for residual in (car, truck))

        def is_rounding(text, value):
            return abs(float(text) - value) < 0.0051

        return {
            r"random slope is \$(.*)\$": lambda text: is_rounding(text, d01 / np.sqrt(d00 * d11)),
            r"slopes is \$(.*)\$": lambda text: is_rounding(text, np.sqrt(d11)),
            r"truck fleet's .* (\d)\$ is \$(.*)\$": lambda t, text: is_rounding(text, trucks[int(t), int(t)]),
            r"car fleet's .* (\d)\$ is \$(.*)\$": lambda t, text: is_rounding(text, cars[1, int(t)]),
            r"show \$(.*)\$": lambda text: is_rounding(text, np.sqrt(truck / car)),
            r"have \$(\d)\$ covariance": lambda count: int(count) == xc.Model("(t | g)").parameters().covariance,
            r"have (higher|lower) slopes": lambda direction: (direction == "higher") == (d01 > 0),
            r"is larger at": lambda: cars[1, 1] > cars[0, 0],
            r"more strongly": lambda: cars.diagonal()[:2].prod() < trucks.diagonal()[:2].prod(),
        }

    assert_claims_recomputed("09-judge-the-table", list_judges, range(50))
