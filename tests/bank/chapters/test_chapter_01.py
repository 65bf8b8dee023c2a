"""Chapter 1's non-numeric keys, from explicit matrices and from the wording of the prompts."""

import re

import numpy as np
from helpers.bank import list_variants
from helpers.covariance import build_covariance_matrix
from helpers.scenario_claims import assert_claims_recomputed

from xclass.formatting import format_matrix


def list_sampled_factors(prompt):
    return re.findall(r"- `(\w+)`: .*(?:drawn from|stand in for)", prompt)


def test_the_keyed_matrix_is_the_covariance_matrix_of_the_rows():
    for exercise, p in list_variants("01-pick-v"):
        V = build_covariance_matrix(p.sds[1] ** 2, (p.sds[0] ** 2, p.labels))
        assert exercise.parts[0].right == f"${format_matrix(V)}$"


def test_the_keyed_distribution_matches_normal_conditioning():
    for exercise, p in list_variants("01-which-distribution"):
        intercept, slope, score, effect = p.mean_terms
        loadings = np.array([[1, 1], [1, 0]])  # the response and the effect, from the effect and the residual
        joint = loadings @ np.diag(np.square(p.sds)) @ loadings.T
        gain = joint[0, 1] / joint[1, 1] if "conditional" in exercise.parts[0].question else 0
        mean, variance = intercept + slope * score + gain * effect, joint[0, 0] - gain * joint[0, 1]
        assert exercise.parts[0].right == f"Normal, with mean {mean:g} and variance {variance:g}"


def test_the_keyed_factor_is_the_one_described_as_a_sample():
    for exercise, _ in list_variants("01-sampled-factor"):
        expected = [f"`{factor}`" for factor in list_sampled_factors(exercise.prompt)] or ["None of them"]
        assert [exercise.parts[0].right] == expected


def test_the_keyed_formula_makes_only_the_sampled_factor_random():
    for exercise, _ in list_variants("01-formula-for-a-study"):
        assert re.findall(r"\(1 \| (\w+)\)", exercise.parts[0].key) == list_sampled_factors(exercise.prompt)


def test_the_keyed_assumption_is_the_one_that_a_finding_contradicts():
    evidence_by_assumption = {
        "unrelated to the predictor": "tend to go to|get mostly simple",
        "normally distributed": "two tight groups|enormous",
        "intercepts are independent": "similar intercepts",
        "same variance": "scatter",
        "residuals are independent": "followed by another|share delays",
    }
    for exercise, _ in list_variants("01-broken-assumption", range(60)):
        broken = [name for name, pattern in evidence_by_assumption.items() if re.search(pattern, exercise.prompt)]
        (expected,) = broken or ["no assumption"]
        assert expected in exercise.parts[0].right


def test_claims_on_a_printout_match_an_explicit_matrix():
    def list_facts(exercise, p):
        between, within = (float(sd) ** 2 for sd in p.sds)
        V = build_covariance_matrix(within, (between, "A" * p.sizes[1]))
        return {
            "marginal correlation": V[0, 1] / V[0, 0],
            "standard deviation": V[0, 0] ** 0.5,
            "marginal covariance": V[0, 1],
            "difference": V[0, 0] + V[1, 1] - 2 * V[0, 1],
            "conditional": V[0, 0] - V[0, 1],
            "average": V.mean(),
            "More of the": V[0, 1] / V[0, 0] > 0.5,
            r"has (\d+) parameters": len(["intercept", *p.covariates, "between", "within"]),
            r"has (\d+) rows": len(V),
        }

    assert_claims_recomputed("01-printout-statements", list_facts, expects_every_pattern=True)


def test_claims_on_a_longitudinal_study_match_its_description():
    def is_time_varying(covariate):
        return "each quarter" in covariate or "time since" in covariate

    def list_facts(exercise, p):
        is_clustered, is_within = "several from each" in exercise.prompt, "half of the quarters" in exercise.prompt
        return {
            "clustered longitudinal": is_clustered,
            "can be correlated": is_clustered,
            r"a (\w+)-subject": "within" if is_within else "between",
            "cancel": is_within,
            r"'s (.+) is a time-(\w+)": lambda covariate, kind: is_time_varying(covariate) == (kind == "varying"),
            r"'s (.+) is a level (\d)": lambda covariate, level: is_time_varying(covariate) == (level == "1"),
            r"level (\d) units": 2,
            r"has (\d) variance": 2 + is_clustered,
            r"treated as a (\w+)": "fixed",
        }

    assert_claims_recomputed("01-study-statements", list_facts, expects_every_pattern=True)
