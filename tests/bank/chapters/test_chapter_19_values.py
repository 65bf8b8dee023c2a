"""Chapter 19's keys and mistakes, recomputed from the drawn parameters or the raw data, and its sound methods."""

import re
from math import sqrt

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    VARIANTS,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_mistakes_refused,
    assert_values_recomputed,
    at_each_precision,
    list_variants,
)
from helpers.scenario_claims import assert_claims_recomputed, get_booklet_fit
from scipy import stats

import xclass as xc
from xclass.bank.chapters.c19_repeated_measures import mistakes
from xclass.bank.common.variance_mistakes import RESIDUAL_OMITTED, RESIDUAL_SHARED
from xclass.views.chapters import repeated_measures as show

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def get_responses(booklet):
    return booklet.data[booklet.trial.response].to_numpy().reshape(-1, 2, 3)


def estimate_by_moments(responses):
    """Return D and the residual variance from `responses[subject, treatment, row]`. With balance they equal REML's."""
    deviations, row_count = responses - responses.mean(axis=0), responses.shape[2]
    means = deviations.mean(axis=2)
    residual = ((deviations - means[:, :, None]) ** 2).sum() / (2 * (len(responses) - 1) * (row_count - 1))
    contrasts = np.array([[1, 0], [-1, 1]])
    return contrasts @ (np.cov(means.T) - residual / row_count * np.eye(2)) @ contrasts.T, residual


@RECOMPUTATIONS.register("19-own-control")
def recompute_own_control(p):
    within, between = p.treatment + 2 * p.residual, 2 * p.intercept + p.treatment + 2 * p.residual
    return [
        {
            KEY: within,
            mistakes.TREATMENT_VARIANCE_OMITTED: 2 * p.residual,
            mistakes.ONE_RESIDUAL_COUNTED: p.treatment + p.residual,
            mistakes.INTERCEPT_NOT_CANCELED: between,
        },
        {
            KEY: between,
            mistakes.ONE_INTERCEPT_COUNTED: p.intercept + within,
            mistakes.TREATMENT_VARIANCE_OMITTED: 2 * (p.intercept + p.residual),
        },
    ]


@RECOMPUTATIONS.register("19-entries-by-treatment")
def recompute_entries_by_treatment(p):
    a, b, sigma = p.sds
    covariance, independent = p.correlation * a * b, a**2 + b**2 + sigma**2
    return [
        {
            KEY: independent + 2 * covariance,
            mistakes.EFFECT_COVARIANCE_OMITTED: independent,
            mistakes.EFFECT_COVARIANCE_MISCOUNTED: independent + covariance,
            RESIDUAL_OMITTED: a**2 + b**2 + 2 * covariance,
        },
        {
            KEY: a**2 + covariance,
            mistakes.EFFECT_COVARIANCE_OMITTED: a**2,
            mistakes.EFFECT_COVARIANCE_MISCOUNTED: a**2 + 2 * covariance,
            RESIDUAL_SHARED: a**2 + covariance + sigma**2,
        },
    ]


@RECOMPUTATIONS.register("19-trials-or-subjects")
def recompute_trials_or_subjects(p):
    (intercept, treatment, residual), m, n = (float(sd) ** 2 for sd in p.sds), p.trial_count, p.subject_count
    Z = np.column_stack([np.ones(2 * m), np.repeat([0, 1], m)])
    V = Z @ np.diag([intercept, treatment]) @ Z.T + residual * np.eye(2 * m)
    variance = np.linalg.inv(n * Z.T @ np.linalg.solve(V, Z))[1, 1]
    return [
        {
            KEY: sqrt(variance),
            mistakes.TRIALS_AS_SUBJECTS: sqrt((treatment + 2 * residual) / (m * n)),
            mistakes.TREATMENT_VARIANCE_OMITTED: sqrt(2 * residual / (m * n)),
            mistakes.ONE_RESIDUAL_COUNTED: sqrt(variance - residual / (m * n)),
            mistakes.TRIALS_IGNORED: sqrt((treatment + 2 * residual) / n),
            mistakes.INTERCEPT_NOT_CANCELED: sqrt(variance + 2 * intercept / n),
        }
    ]


@METHODS.register("19-trials-or-subjects")
@at_each_precision
def solve_trials_or_subjects(p, read, carry):
    variance = carry(p.sds[1] ** 2) + carry(2 * carry(p.sds[2] ** 2) / p.trial_count)
    return [sqrt(carry(carry(variance) / p.subject_count))]


@RECOMPUTATIONS.register("19-matching-mixed-model")
def recompute_matching_mixed_model(p):
    V, x = np.array(p.V), np.array(p.indicators)
    patterns = [np.ones((4, 4)), np.add.outer(x, x), np.outer(x, x), np.diag(1 - x), np.diag(x)]
    (_, covariance, treatment, first, second), error, *_ = np.linalg.lstsq(np.reshape(patterns, (5, -1)).T, V.ravel())
    assert error == pytest.approx([0], abs=1e-9)
    return [
        {
            KEY: treatment,
            mistakes.EFFECT_COVARIANCE_OMITTED: treatment + 2 * covariance,
            mistakes.EFFECT_COVARIANCE_MISCOUNTED: treatment + covariance,
            mistakes.DIAGONAL_USED: treatment + second - first,
        }
    ]


@RECOMPUTATIONS.register("19-booklet-contrast")
def recompute_booklet_contrast(p):
    means = get_responses(p.booklet).mean(axis=0)
    additive = means[:, :1] + means[:1] - means[0, 0]
    key, main_effects = means[p.first] - means[p.second], additive[p.first] - additive[p.second]
    return [
        {
            KEY: key,
            mistakes.INTERACTION_OMITTED: main_effects,
            mistakes.MAIN_EFFECT_OMITTED: key - main_effects,
            mistakes.CONTRAST_REVERSED: -key,
        }
    ]


@METHODS.register("19-booklet-contrast")
@at_each_precision
def solve_booklet_contrast(p, read, carry):
    estimates = p.booklet.fits["treatment", "REML"].fixed.estimate
    first, second = (
        sum(map(read, estimates[p.booklet.trial.list_coefficients(*cell)])) for cell in (p.first, p.second)
    )
    return [carry(first) - carry(second)]


@RECOMPUTATIONS.register("19-booklet-prediction")
def recompute_booklet_prediction(p):
    responses, (intercept, effect) = get_responses(p.booklet), p.eblups
    (D, residual), means = estimate_by_moments(responses), responses.mean(axis=0)
    Z = np.column_stack([np.ones(6), np.repeat([0, 1], 3)])
    eblups = D @ Z.T @ np.linalg.solve(Z @ D @ Z.T + residual * np.eye(6), (responses[p.subject - 1] - means).ravel())
    assert p.eblups == pytest.approx(eblups, abs=0.006)
    mean, is_treated = means[p.cell], p.cell[0]
    return [
        {
            KEY: mean + intercept + effect * is_treated,
            mistakes.TREATMENT_EBLUP_MISAPPLIED: mean + intercept + effect * (1 - is_treated),
            mistakes.EBLUPS_OMITTED: mean,
            mistakes.INTERCEPT_EBLUP_OMITTED: mean + effect * is_treated,
        }
    ]


@RECOMPUTATIONS.register("19-booklet-spread")
def recompute_booklet_spread(p):
    responses = get_responses(p.booklet)
    (D, residual), effects = estimate_by_moments(responses), np.diff(responses.mean(axis=0), axis=0)[0]
    mean = effects[p.condition_index]
    return [
        {
            KEY: mean + p.z * sqrt(D[1, 1]),
            mistakes.SE_AS_SPREAD: mean + p.z * sqrt((D[1, 1] + 2 * residual) / len(responses)),
            mistakes.INTERACTION_OMITTED: effects[0] + p.z * sqrt(D[1, 1]),
            mistakes.WRONG_SPREAD: mean + p.z * sqrt(D[0, 0]),
        }
    ]


def read_random_effects(booklet):
    """Return the two standard deviations, their correlation and the residual's standard deviation, as printed."""
    D, residual = estimate_by_moments(get_responses(booklet))
    a, b = np.sqrt(D.diagonal())
    return a, b, round(D[0, 1] / (a * b), 3), sqrt(residual)


@RECOMPUTATIONS.register("19-booklet-correlation")
def recompute_booklet_correlation(p):
    a, b, r, sigma = read_random_effects(p.booklet)
    Z = np.array([[1, p.first_treatment], [1, 1]])
    V, independent = (Z @ np.array([[a**2, c], [c, b**2]]) @ Z.T + sigma**2 * np.eye(2) for c in (r * a * b, 0))
    return [
        {
            KEY: V[0, 1] / sqrt(V[0, 0] * V[1, 1]),
            mistakes.EFFECT_CORRELATION_AS_ANSWER: r,
            mistakes.SINGLE_ICC_USED: a**2 / (a**2 + sigma**2),
            mistakes.EFFECT_COVARIANCE_OMITTED: independent[0, 1] / sqrt(independent[0, 0] * independent[1, 1]),
            mistakes.ONE_VARIANCE_AS_DIVISOR: V[0, 1] / V[1, 1],
        }
    ]


@METHODS.register("19-booklet-correlation")
@at_each_precision
def solve_booklet_correlation(p, read, carry):
    a, b, r, sigma = map(read, read_random_effects(p.booklet))
    d00, d01, d11, residual = map(carry, (a**2, r * a * b, b**2, sigma**2))
    treated = carry(d00 + 2 * d01 + d11)
    covariance, first = (treated, treated) if p.first_treatment else (carry(d00 + d01), d00)
    return [covariance / sqrt(carry(first + residual) * carry(treated + residual))]


@pytest.mark.parametrize("id", xc.exercises(19))
def test_numeric_keys_and_mistakes_are_recomputed(id):
    assert_values_recomputed(id, RECOMPUTATIONS, tolerance=1e-3 if "booklet" in id else 1e-9)
    assert_mistakes_refused(id)


@pytest.mark.parametrize("id", METHODS)
def test_rounded_working_is_accepted(id):
    assert_methods_accepted(id, METHODS)


def test_the_keyed_z_is_the_model_matrix_of_the_random_formula():
    for exercise, p in list_variants("19-choose-z"):
        factor, is_intercept_removed = re.search(r"random = ~ (\w+)( - 1)?", p.call).groups()
        Z = np.equal.outer([row[factor] for row in p.rows], sorted(p.levels[factor])).astype(int)
        if not is_intercept_removed:
            Z = np.insert(np.delete(Z, p.levels[factor].index(p.references[factor]), axis=1), 0, 1, axis=1)
        assert re.findall(r"\d", exercise.parts[0].right) == list(map(str, Z.flat))


def test_the_treatment_test_uses_the_reml_fits_and_the_mixture():
    for exercise, p in list_variants("19-booklet-treatment-test"):
        statistic, critical = map(float, re.findall(r"[\d.]+", exercise.parts[0].right))
        responses = get_responses(p.booklet)
        deviations, count = (responses - responses.mean(axis=0)).reshape(-1, 6), len(responses)
        deviances = []
        for name, columns in (("intercept", 1), ("treatment", 2)):
            fitted, Z = p.booklet.fits[name, "REML"], np.column_stack([np.ones(6), np.repeat([0, 1], 3)])[:, :columns]
            V = Z @ fitted.D[p.booklet.trial.subject].to_numpy() @ Z.T + fitted.variances["residual"] * np.eye(6)
            deviances.append((count - 1) * np.linalg.slogdet(V)[1] + np.sum(deviations @ np.linalg.inv(V) * deviations))
        assert statistic == pytest.approx(deviances[0] - deviances[1], abs=0.006)
        assert stats.chi2([1, 2]).sf(critical).mean() == pytest.approx(0.05, abs=2e-4)


def test_the_keyed_remedy_names_the_largest_fault_in_the_residuals():
    for exercise, p in list_variants("19-residual-boxes"):
        sds, scale = p.conditional.std(axis=0), p.conditional.std()
        evidence = {
            "extreme residual": abs(p.conditional).max() > 5 * scale,
            "interaction": abs(p.conditional.mean(axis=0)).max() > 0.6 * scale,
            f"`{p.trial.treatment}` its own": sds.mean(axis=1).max() > 1.8 * sds.mean(axis=1).min(),
            f"`{p.trial.condition}` its own": sds.mean(axis=0).max() > 1.8 * sds.mean(axis=0).min(),
        }
        (expected,) = [text for text, is_present in evidence.items() if is_present] or ["Keep the model"]
        assert expected in exercise.parts[0].right


def test_profile_claims_agree_with_the_plotted_responses():
    def list_rules(exercise, p):
        means, trial = p.responses.mean(axis=0), p.trial
        starts, changes = p.responses[:, 0].mean(axis=1), np.diff(p.responses.mean(axis=2))[:, 0]
        effects, index = means[1] - means[0], trial.conditions.index
        is_wider = (starts + changes).std() > starts.std()
        return {
            r"appears to (depend|be the same)": lambda word: (np.ptp(effects) > 5) == (word == "depend"),
            rf"`{trial.treatment_coefficient}` would be (\w+)": lambda word: (effects[0] > 0) == (word == "positive"),
            rf"`{trial.condition}(\w+)` would be (\w+)": lambda level, word: (
                (means[0, index(level)] > means[0, 0]) == (word == "positive")
            ),
            rf":{trial.condition}(\w+)` would be (\w+)": lambda level, word: (
                (effects[index(level)] > effects[0]) == (word == "positive")
            ),
            r"intercept appears to be (\w+)": lambda word: (starts.std() > 2) == (word == "substantial"),
            r"be (needed|unnecessary)": lambda word: (changes.std() > 2) == (word == "needed"),
            r"vary more under (\w+)": lambda level: is_wider == (level == trial.treatments[1]),
            r"two random effects appears to be (\w+)": lambda word: (
                (np.cov(starts, changes)[0, 1] > 0) == (word == "positive")
            ),
        }

    assert_claims_recomputed("19-profiles", list_rules, range(60))


def test_claims_on_a_marginal_rival_follow_from_the_two_structures():
    def list_rules(exercise, p):
        # The numbers of distinct variances, distinct correlations and parameters.
        mixed = (2, 3, 4) if p.has_treatment_effect else (1, 1, 2)
        marginal = {"symmetric": (1, 1, 2), "heterogeneous": (2, 1, 3), "unstructured": (6, 15, 21)}[p.structure]
        counts = {label: mixed if label == p.mixed else marginal for label in p.logliks}
        best = min(counts, key=lambda label: counts[label][2] - p.logliks[label])
        return {
            r"(Model \d) has (\d+)": lambda label, count: counts[label][2] == int(count),
            r"can reproduce": lambda: marginal[0] >= mixed[0] and marginal[1] >= mixed[1],
            r"(Model \d) implies that the variance of a response (\w+)": lambda label, word: (
                (counts[label][0] > 1) == (word == "may")
            ),
            r"(Model \d) implies that the correlation.* (may|is) ": lambda label, word: (
                (counts[label][1] > 1) == (word == "may")
            ),
            r"(Model \d) gives an EBLUP": lambda label: label == p.mixed,
            r"AIC prefers (Model \d)": lambda label: label == best,
        }

    assert_claims_recomputed("19-marginal-rival", list_rules, range(60))


def list_booklet_rules(exercise, p):
    booklet, trial, responses = p.booklet, p.booklet.trial, get_responses(p.booklet)
    (D, residual), effects = estimate_by_moments(responses), np.diff(responses.mean(axis=0), axis=0)[0]
    count, fitted, separate = len(responses), booklet.fits["treatment", "REML"], booklet.fits["heterogeneous", "REML"]
    interaction_p = stats.f.sf(count * effects.var(ddof=1) / (2 * residual), 2, 5 * count - 5)
    deviations = responses - responses.mean(axis=0)
    residual_variances = deviations.var(axis=2, ddof=1).sum(axis=0) / (count - 1)
    variance_p = xc.compare(fitted, separate).p_value
    statistic = xc.compare(booklet.fits["additive", "ML"], booklet.fits["treatment", "ML"]).statistic
    tested_effects = {"at": (effects[0], 1), "averaged": (effects.mean(), 3)}

    def is_tested(kind, word):
        effect, cell_count = tested_effects[word]
        F = count * effect**2 / (D[1, 1] + 2 * residual / cell_count)
        return fitted.anova(kind).F[trial.treatment] == pytest.approx(F, rel=1e-3)

    def is_preferred(method, criterion, first, second):
        first, second = (
            getattr(get_booklet_fit(booklet, label, method), criterion.lower()) for label in (first, second)
        )
        return first < second

    return {
        r"sets (\w+) coefficients": lambda word: word == "two",
        r"is that (at least one|each) of": lambda word: word != "each",
        r"compare the (\w+) fits": lambda method: method == "ML",
        r"statistic for .* is (\w+) than (\d+)": lambda word, limit: (statistic > int(limit)) == (word == "more"),
        r"In the (\w+) F table.*` (at|averaged) ": is_tested,
        r"Among the (\w+) fits, (\w+) prefers (Model \d) to (Model \d)": is_preferred,
        r"(farther|nearer) \w+ zero at (\w+)": lambda word, level: (
            (abs(effects[trial.conditions.index(level)]) > abs(effects[0])) == (word == "farther")
        ),
        r"the fixed part (\w+)": lambda word: (interaction_p < 0.05) == (word == "needs"),
        r"null distribution .* is (a chi|an equal)": lambda word: word == "a chi",
        r"residual variance under \w+ is (\w+) than (\d+)": lambda word, limit: (
            (residual_variances[1] > int(limit)) == (word == "more")
        ),
        r"(Model \d) has (\d) covariance": lambda label, number: (
            get_booklet_fit(booklet, label).n_parameters - 6 == int(number)
        ),
        r"standard error .* (smaller|larger)": lambda word: (D[1, 1] > 0) == (word == "smaller"),
        r"(rejects|retains) equal": lambda word: (variance_p < 0.05) == (word == "rejects"),
        r"a (\w+) marginal variance": lambda word: (
            (deviations[:, 1].var() > deviations[:, 0].var()) == (word == "larger")
        ),
        r"points to a larger residual variance under (\w+)": lambda level: (
            trial.treatments[residual_variances.argmax()] == level
        ),
    }


@pytest.mark.parametrize("id", ["19-booklet-interaction", "19-booklet-variances"])
def test_booklet_claims_agree_with_the_raw_data(id):
    assert_claims_recomputed(id, list_booklet_rules, VARIANTS)


@pytest.mark.parametrize(
    ("formula", "options", "loglik"),
    [
        ("tool * claim + (1 | adjuster)", {}, -688.347718),
        ("tool * claim + (tool | adjuster)", {}, -657.279636),
        ("tool * claim + (tool | adjuster)", {"variance": xc.VarIdent("tool")}, -656.472642),
        ("tool * claim + (tool | adjuster)", {"method": "ML"}, -661.012785),
        ("tool + claim + (tool | adjuster)", {"method": "ML"}, -698.198687),
        ("tool * claim", {"correlation": xc.CompoundSymmetry(within="adjuster")}, -688.347718),
        (
            "tool * claim",
            {"correlation": xc.CompoundSymmetry(within="adjuster"), "variance": xc.VarIdent("tool")},
            -677.791398,
        ),
    ],
)
def test_the_chapters_fits_have_nlmes_log_likelihoods(formula, options, loglik):
    assert xc.fit(f"minutes ~ {formula}", show.simulate_estimates(), **options).loglik == pytest.approx(
        loglik, abs=1e-5
    )
