"""Chapter 11's worked examples, and the keys of its multiple-choice parts, each checked by a second route."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers.bank import VARIANTS, list_variants
from helpers.scenario_claims import assert_claims_recomputed, parse_table

import xclass as xc
from xclass.views.chapters import prediction as show

STATES = "severity ~ 1 + (1 | state)"


def parse_decimals(text):
    """Return the numbers in a figure's caption or table."""
    return [float(each.replace(",", "")) for each in re.findall(r"(?<![\w/])-?\d(?:,?\d)*(?:\.\d+)?", text)]


def compute_gls_mean(y, V):
    weights = np.linalg.solve(V, np.ones(len(y)))
    return weights @ y / weights.sum()


def test_crossed_blups_are_estimated_jointly():
    A, B = np.eye(3)[[0, 0, 0, 1, 1, 1, 2, 2]], np.eye(3)[[0, 0, 1, 1, 2, 2, 0, 2]]
    y, V = np.array([12, 14, 11, 9, 6, 8, 13, 7]), A @ A.T + B @ B.T + np.eye(8)
    mean = compute_gls_mean(y, V)
    machines, operators = (Z.T @ np.linalg.solve(V, y - mean) for Z in (A, B))
    assert [mean, machines[0], operators[0], mean + machines[0] + operators[2]] == pytest.approx([10, 5 / 6, 11 / 6, 9])
    design = xc.Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=("machine", "operator"))
    model = xc.Model("(1 | machine) + (1 | operator)", variances={"machine": 1, "operator": 1, "residual": 1})
    assert [float(blup) for blup in model.solve(design, y.tolist()).blups["machine"].values()] == pytest.approx(
        machines
    )
    alone = xc.Model("(1 | machine)", variances={"machine": 1, "residual": 1})
    assert float(alone.blup(3, y[:3].mean(), 10)) == pytest.approx(7 / 4)


def test_reml_is_buhlmann_on_balanced_data_and_ml_is_not():
    states = xc.dataset("hachemeister")
    classical = show.buhlmann_straub(states.assign(claims=1))
    assert xc.fit(STATES, states).variances == pytest.approx(classical)
    residual_share = classical["residual"] / 12
    ml = xc.fit(STATES, states, method="ML").variances["state"]
    assert ml == pytest.approx(4 / 5 * (classical["state"] + residual_share) - residual_share)


def test_at_zero_reml_pools_the_rows():
    data = pd.DataFrame({"g": list("AABB"), "y": [1, 9, 2, 10]})
    assert xc.fit("y ~ (1 | g)", data).variances == pytest.approx({"g": 0, "residual": data.y.var()})


def test_weighted_fits_of_hachemeister_follow_the_credibility_formulas():
    states = xc.dataset("hachemeister")
    classical = show.buhlmann_straub(states)
    assert classical == pytest.approx({"state": 89638.73, "residual": 139120026})
    w = states.groupby("state").claims.sum().to_numpy()
    averages = (states.claims * states.severity).groupby(states.state).sum().to_numpy() / w
    for known in (classical, None):
        fit = xc.fit(STATES, states, weights="claims", known=known)
        z = w / (w + fit.variances["residual"] / fit.variances["state"])
        mean = z @ averages / z.sum()
        assert fit.fixed.estimate.iloc[0] == pytest.approx(mean)
        assert fit.blups("state").estimate.to_numpy() == pytest.approx(z * (averages - mean))
        assert w @ (mean + z * (averages - mean)) == pytest.approx(w @ averages)
    # REML's equation for the VHM weights each squared distance by the square of its credibility.
    vhm = z**2 @ (averages - mean) ** 2 / (z.sum() - z @ z / z.sum())
    assert [vhm, fit.variances["state"]] == pytest.approx([64860, 64860], abs=1)


def test_the_sas_table_is_the_fit_with_the_last_level_as_reference():
    data, formula = show.repair_data(), "days ~ damage * body + (damage | shop)"
    releveled = xc.fit(formula, data.assign(body=pd.Categorical(data.body, ["Van", "Car", "Truck"])))
    estimates = [value for value in parse_decimals(show.sas_table(xc.fit(formula, data)).markdown) if value]
    assert estimates == pytest.approx(list(releveled.fixed.estimate), abs=0.0051)


def test_fleet_e_overtakes_d_at_an_exposure_of_forty():
    explorer = show.explore_shrinkage()
    for exposure, is_ahead in ((35, False), (40, True)):
        explorer.controls["exposure"].value = exposure
        e, d = parse_decimals(explorer.caption)[2:4]
        assert (e > d) == is_ahead


def test_the_keyed_cluster_has_the_largest_blup():
    for exercise, p in list_variants("11-largest-blup"):
        blups = [n / (n + p.k) * deviation for n, deviation in zip(p.sizes, p.deviations, strict=True)]
        assert exercise.parts[0].right == p.names[np.argmax(blups)]


def test_a_new_adjuster_gets_only_the_eblup_of_the_office():
    for exercise, p in list_variants("11-three-levels"):
        assert exercise.parts[0].right == f"{float(p.b0 + p.b1 + p.u + (0 if p.is_new else p.v)):.1f}"


def test_only_a_call_with_random_effects_adds_an_eblup():
    for exercise, p in list_variants("11-with-or-without-eblup"):
        eblup = float(p.n * p.rho / (1 + (p.n - 1) * p.rho) * p.mean_residual) if "random =" in exercise.prompt else 0
        assert float(exercise.parts[0].right) == pytest.approx(p.b0 + p.b1 * p.x + eblup, abs=0.0501)


def build_sas_table_rules(prompt, mean_residuals):
    covariance_rows, fixed_rows, random_rows = map(parse_table, prompt.split("Solution for"))
    (between, within), (intercept, slope) = ([float(row[-1]) for row in rows] for rows in (covariance_rows, fixed_rows))
    eblups, ses = ({row[1]: float(row[column]) for row in random_rows} for column in (2, 3))
    return {
        r"true effects is more than (\d+)": lambda sd: between > int(sd) ** 2,
        r"correlation of more than (0\.\d)": lambda limit: within / between < 1 / float(limit) - 1,
        r"with (\d+) repairs would": lambda size: between > within / int(size),
        r"= (\d) at (?:shop (\w))?.* more than (\d+)": lambda damage, shop, days: (
            intercept + slope * int(damage) + eblups.get(shop, 0) > int(days)
        ),
        r"shop (\w)'s marginal .*\$(.+)\$": lambda shop, limit: mean_residuals[shop] > float(limit),
        r"(\w)'s EBLUP is (more|within)": lambda shop, side: (abs(eblups[shop]) > 2 * ses[shop]) == (side == "more"),
        r"shop (\w) has more .* shop (\w)": lambda first, second: ses[first] < ses[second],
    }


def test_claims_on_sas_tables_agree_with_the_printed_numbers():
    assert_claims_recomputed(
        "11-sas-tables", lambda exercise, p: build_sas_table_rules(exercise.prompt, p.mean_residuals), VARIANTS
    )


def test_the_range_nearest_zero_is_not_the_usual_key_under_unequal_variances():
    parts = [xc.exercise("11-noisy-plan", variant).parts[0] for variant in range(40)]
    nearest_zero_count = sum(part.shown_answer.startswith("(A)" if part.key > 0 else "(E)") for part in parts)
    assert nearest_zero_count <= 0.6 * len(parts)
