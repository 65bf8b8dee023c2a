"""Fit random unbalanced designs with xclass and with R's lme4 or nlme, and print how they agree.

    python tools/compare_with_r.py --count 600 [--seed 0] [--kinds REGEX] [--store tests/reference/random_fits.json]

Needs Rscript on the PATH (or in RSCRIPT), with lme4, nlme, lmerTest, pbkrtest and jsonlite. Exits with 1 if xclass
ever has a lower likelihood than R, or a t or F test that differs by more than 1% at the same maximum.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xclass as xc

Case = dict[str, Any]

# kind: (random terms in lme4's notation, the same for nlme or None to use lme4, other arguments of xc.fit)
AR1 = {"ar1": {"time": "t", "within": "a"}}
SYMMETRY = {"correlation": {"kind": "CompoundSymmetry", "within": "a/b"}}
GENERAL = {"correlation": {"kind": "Unstructured", "time": "t", "within": "a/b"}}
BY_VISIT, BY_CELL = ({"variance": {"kind": "VarIdent", "column": column}} for column in ("t", "h * g"))
POWER, EXPONENTIAL = ({"variance": {"kind": kind, "column": "fitted(.)"}} for kind in ("VarPower", "VarExp"))
KINDS: dict[str, tuple[str, str | None, Case]] = {
    "crossed": ("(1 | a) + (1 | b)", None, {}),
    "crossed, tiny": ("(1 | a) + (1 | b)", None, {}),
    "crossed, lopsided": ("(1 | a) + (1 | b)", None, {}),
    "three crossed": ("(1 | a) + (1 | b) + (1 | c)", None, {}),
    "interaction": ("(1 | a) + (1 | b) + (1 | a:b)", None, {}),
    "nested": ("(1 | a/b)", "~1 | a/b", {}),
    "weights": ("(1 | a) + (1 | b)", None, {"weights": "w"}),
    "slope": ("(x | a)", None, {}),
    "slope, nlme": ("(x | a)", "~x | a", {}),
    "slope, ||": ("(x || a)", None, {}),
    "two slopes": ("(x + v | a)", None, {}),
    "crossed slopes": ("(x | a) + (x | b)", None, {"weights": "w"}),
    "three nested": ("(1 | a/b/c)", None, {}),
    "three nested, nlme": ("(1 | a/b/c)", "~1 | a/b/c", {}),
    "nested and crossed": ("(1 | a/b) + (1 | c)", None, {}),
    "nested slopes": ("(x | a/b)", None, {}),
    "slope and crossed": ("(x | a) + (1 | b)", None, {}),
    "empty fixed cells": ("(1 | a) + (1 | b)", None, {}),
    "VarIdent": ("(1 | a)", "~1 | a", {"variance": {"kind": "VarIdent", "column": "g"}}),
    "VarExp": ("(1 | a/b)", "~1 | a/b", {"variance": {"kind": "VarExp", "column": "v"}}),
    "VarPower": ("(x | a)", "~x | a", {"variance": {"kind": "VarPower", "column": "v"}}),
    "AR1": ("(1 | a)", "~1 | a", AR1),
    "AR1, VarIdent": ("(1 | a)", "~1 | a", AR1 | {"variance": {"kind": "VarIdent", "column": "g"}}),
    "AR1, gls": ("", "", AR1 | {"variance": {"kind": "VarExp", "column": "v"}}),
    "panel, symmetry, gls": ("", "", SYMMETRY),
    "panel, symmetry, VarIdent by two": ("(1 | a)", "~1 | a", SYMMETRY | BY_CELL),
    "panel, symmetry, fitted": ("(x | a)", "~x | a", SYMMETRY | POWER),
    "panel, unstructured, VarIdent, gls": ("", "", GENERAL | BY_VISIT),
    "panel, unstructured": ("(1 | a)", "~1 | a", GENERAL),
    "panel, unstructured, fitted, gls": ("", "", GENERAL | EXPONENTIAL),
    "panel, VarPower of fitted, gls": ("", "", POWER),
    "panel, VarPower of fitted": ("(1 | a)", "~1 | a", POWER),
    "panel, VarExp of fitted": ("(1 | a/b)", "~1 | a/b", EXPONENTIAL),
    "Poisson": ("(1 | a) + (1 | b)", None, {"family": "poisson"}),
    "Poisson, nested": ("(1 | a/b)", None, {"family": "poisson"}),
    "Poisson, slope": ("(x | a)", None, {"family": "poisson"}),
    **{
        f"{link}, {name}": (terms, None, {"family": "binomial", "link": link})
        for link in ("logit", "probit")
        for name, terms in {"crossed": "(1 | a) + (1 | b)", "nested": "(1 | a/b)", "slope": "(x | a)"}.items()
    },
}
FIXED = ["1", "x", "x + g", "x * g", "h + log(v)", "h * x + I(x^2)"]
# g and k have an empty cell. k / g is left out, because lmerTest's Type III test of k then depends on g's reference.
FACTORIAL_FIXED = ["g * k", "g * k + x", "g * k * x", "g * k * h", "g:k"]
TEST_TOLERANCE = 0.01


def draw_panel_case(seed: int, kind: str) -> Case:
    """Subjects b in groups a, at up to five visits t, some missing. About a third have negative correlations."""
    random, (terms, _, options) = np.random.RandomState(seed), KINDS[kind]
    shape = random.randint(7, 12), random.randint(3, 5), random.randint(3, 6)
    a, b, t = np.indices(shape).reshape(3, -1)
    g, x = random.randint(3, size=len(a)), random.normal(size=len(a))
    rho = random.uniform(-0.8 / (shape[2] - 1), 0.7) * ("correlation" in options)
    root = np.linalg.cholesky(rho + (1 - rho) * np.eye(shape[2]))
    root += random.normal(0, 0.2, root.shape) * ("unstructured" in kind)
    intercept, slope = random.choice([0.3, 1, 1.5]) * random.normal(size=(2, shape[0]))[:, a]
    mean = 12 + 1.5 * x + intercept * bool(terms) + slope * x * ("(x" in terms) / 2
    mean += random.normal(size=shape[:2])[a, b] * ("a/b" in terms)
    sd = np.abs(mean / 12) ** random.uniform(-1, 2) if "fitted" in kind else np.exp(random.normal(0, 0.2) * (g + t))
    y = mean + sd * (random.normal(size=shape) @ root.T).ravel()
    columns = {"y": y, "a": a, "b": b, "t": t + 1, "x": x, "v": random.uniform(1, 4, len(a))}
    frame = pd.DataFrame(columns | {"g": np.array(list("pqr"))[g], "h": np.array(list("mn"))[a % 2]}).round(3)
    frame = frame.sample(frac=random.uniform(0.7, 1), random_state=random)
    is_sorted = seed % 2 == 0  # nlme's normalized residuals are valid only if the rows are sorted
    frame = frame.sort_index() if is_sorted else frame
    fixed = random.choice([fixed for fixed in FIXED if "x" in fixed])
    case = {"seed": seed, "kind": kind, "formula": " + ".join(filter(None, [f"y ~ {fixed}", terms])), **options}
    case["method"] = "ML" if random.rand() < 0.4 else "REML"
    return case | {"call": format_r_call(case, fixed), "is_sorted": is_sorted, "data": frame.to_dict("list")}


def draw_case(seed: int, kind: str) -> Case:
    """A design with empty cells and uneven replication. About a third of its true variances are zero."""
    if kind.startswith("panel"):
        return draw_panel_case(seed, kind)
    random = np.random.RandomState(seed)
    terms, _, options = KINDS[kind]
    is_tiny, counts = "tiny" in kind, options.get("family") == "poisson"
    shape = (random.randint(3, 6), random.randint(3, 5)) if is_tiny else (random.randint(6, 16), random.randint(3, 8))
    cells: np.ndarray = (random.rand(*shape) > random.uniform(0, 0.5)) * (
        1 + random.poisson(random.uniform(0.1, 1.2), shape)
    )
    if "/c" in terms or "x | a/b" in terms or "cells" in kind:
        cells *= 3
    if "lopsided" in kind:
        cells = (random.rand(*shape) < 0.35) * np.where(random.rand(shape[0], 1) < 0.25, random.randint(10, 60), 1)
    if "link" in options:  # a yes/no row carries little information
        cells = cells + (cells > 0) * random.poisson(random.uniform(0, 4), shape)
    a, b = (np.repeat(index.ravel(), cells.ravel()) for index in np.indices(shape))
    n = len(a)
    c, g, t = random.randint(5, size=n), random.randint(3, size=n), np.cumsum(random.choice([1, 1, 1, 2, 3], n))
    x, v, w = random.normal(random.choice([0, 2]), 1, n), random.uniform(1, 4, n), np.exp(random.normal(2, 1, n))

    def draw_effect(codes: np.ndarray) -> np.ndarray:
        return random.choice([0, 0, 0.2, 0.5, 1, 3]) * random.normal(size=codes.max() + 1)[codes]

    signal = 0.5 * x + draw_effect(a) + draw_effect(b) * ("| b" in terms) + draw_effect(a * 10 + b) * ("b)" in terms)
    signal += draw_effect(c) * ("| c" in terms) + draw_effect(a) * x * ("(x" in terms)
    if "/c" in terms:
        signal += draw_effect(a * 10 + b) + draw_effect(a * 100 + b * 10 + c)
    if "x | a/b" in terms:
        signal += draw_effect(a * 10 + b) * x
    noise, phi = random.normal(size=n), random.uniform(-0.6, 0.9) * ("ar1" in options)
    for i in range(1, n):
        link = (a[i] == a[i - 1]) * phi ** (t[i] - t[i - 1])
        noise[i] = link * noise[i - 1] + np.sqrt(1 - link**2) * noise[i]
    if "variance" in options:
        noise *= np.exp(random.normal(0, 0.4) * (g if "VarIdent" in kind else np.log(v)))
    noise /= np.sqrt(w / 7) if "weights" in options else 1
    y = random.poisson(w * np.exp(signal / 3 - 1.5)) if counts else 10 + signal + noise
    if "link" in options:
        y = (0.6 * signal + noise > random.uniform(-0.5, 1.5)).astype(int)
    columns = {"y": y, "a": a, "b": b, "c": c, "t": t, "x": x, "v": v, "w": w}
    frame = pd.DataFrame(columns | {"g": np.array(list("pqr"))[g], "h": np.array(list("mn"))[a % 2]}).round(3)
    fixed = FIXED[random.randint(2 if is_tiny else len(FIXED))] + (" + offset(log(w))" if counts else "")
    if "cells" in kind:
        k = np.where((g == random.randint(3)) & (c % 3 == (empty := random.randint(3))), (empty + 1) % 3, c % 3)
        frame["k"], fixed = np.array(list("eju"))[k], random.choice(FACTORIAL_FIXED)
    case = {"seed": seed, "kind": kind, "formula": " + ".join(filter(None, [f"y ~ {fixed}", terms])), **options}
    case["method"] = "ML" if counts or random.rand() < 0.4 else "REML"
    case["call"] = format_r_call(case, fixed)
    case["has_tests"] = case["call"].startswith("lmer")
    used = [name for name in frame if name in set(case["call"].translate(str.maketrans("(),~/:^", " " * 7)).split())]
    order = np.arange(n) if "gls" in kind else random.permutation(n)
    return case | {"data": frame[used].iloc[order].to_dict("list")}


def format_r_call(case: Case, fixed: str) -> str:
    nlme, formula, method = KINDS[case["kind"]][1], case["formula"], case["method"]
    if family := case.get("family"):
        family += f"('{case['link']}')" if "link" in case else ""
        return f"glmer({formula}, d, {family}, glmerControl(optimizer = 'bobyqa', tolPwrss = 1e-12))"
    if nlme is None:
        weights = ", weights = w" if "weights" in case else ""
        return f"lmer({formula}, d, {str(method == 'REML').upper()}, lmerControl(optimizer = 'bobyqa'){weights})"
    arguments = [f"y ~ {fixed}", "d", *([f"random = {nlme}"] if nlme else []), f"method = '{method}'"]
    if variance := case.get("variance"):
        form = ("1 | " if variance["kind"] == "VarIdent" else "") + variance["column"]
        arguments.append(f"weights = v{variance['kind'][1:]}(form = ~{form})")
    arguments += ["correlation = corAR1(0.1, form = ~t | a)"] if "ar1" in case else []
    if correlation := case.get("correlation"):
        form = "corSymm(form = ~t" if "time" in correlation else "corCompSymm(form = ~1"
        arguments.append(f"correlation = {form} | {correlation['within']})")
    return f"{'lme' if nlme else 'gls'}({', '.join(arguments)})"


def run_in_r(cases: list[Case]) -> list[Case]:
    with tempfile.TemporaryDirectory() as directory:
        cases_path, results_path = Path(directory, "cases.json"), Path(directory, "results.json")
        cases_path.write_text(json.dumps(cases), encoding="utf-8")
        script = Path(__file__).with_name("fit_in_r.R")
        subprocess.run([os.environ.get("RSCRIPT", "Rscript"), script, cases_path, results_path], check=True)
        return json.loads(results_path.read_text(encoding="utf-8"))


def fit_case(case: Case, df_method: str | None = None) -> Any:
    """Fit a case laid out as in tests/reference."""
    data = xc.dataset(case["data"]) if isinstance(case["data"], str) else pd.DataFrame(case["data"])
    variance, ar1 = case.get("variance"), case.get("ar1")
    options: dict[str, Any] = {name: case[name] for name in ("method", "family", "link", "weights") if name in case}
    options["df_method"] = df_method
    function = variance and getattr(xc, variance["kind"])(variance["column"])
    settings = dict(case.get("correlation", {}))
    correlation = getattr(xc, settings.pop("kind"))(**settings) if settings else ar1 and xc.AR1(**ar1)
    return xc.fit(case["formula"], data, variance=function, correlation=correlation, **options)


def measure_test_errors(case: Case) -> dict[str, float]:
    """Return, for each df method that R computed, the largest relative difference in a standard error, df or F.

    An F below 0.01 is compared on that scale. Where pbkrtest's df or F is negative, xclass must give NaN.
    """
    errors = {}
    for df_method, expected in case["tests"].items():
        fit = fit_case(case, df_method)
        pairs = [(fit.fixed[name], expected[name], 0.0) for name in ("se", "df")]
        for kind in ("sequential", "III"):
            columns = pd.DataFrame(expected[kind]).set_index("term").astype(float)
            columns.loc[(columns.den_df <= 0) | (columns.F < 0), ["den_df", "F"]] = np.nan
            table = fit.anova(kind).loc[columns.index]
            pairs += [(table[name], columns[name], 0.01) for name in columns]
        actual, target = (np.concatenate([pair[j] for pair in pairs]) for j in (0, 1))
        floors = np.concatenate([np.full(len(values), floor) for values, _, floor in pairs])
        relative = np.abs(actual - target) / np.maximum(np.abs(target), floors)
        errors[df_method] = float(np.where(np.isnan(actual) == np.isnan(target), np.nan_to_num(relative), np.inf).max())
    return errors


def classify_result(case: Case) -> tuple[str, bool]:
    """Return how xclass's fit compares with R's, and whether it is on a boundary."""
    try:
        fit = fit_case(case)
    except xc.NotIdentified:
        return "Not identified", False
    except xc.NotConverged as error:
        if any(cause in str(error) for cause in ("exactly", "no finite estimate", "singular matrix")):
            return "No maximum", False
        return "R failed" if "error" in case else "Worse", False
    if "error" in case:
        return "R failed", bool(fit.boundary)
    gap = fit.loglik - case["loglik"]
    if gap < -1e-4 and case["method"] == "ML" and case["sigma"] < 1e-4:
        return "No maximum", bool(fit.boundary)  # R followed the unbounded likelihood toward σ² = 0
    tolerance = 1e-3 if "fitted(.)" in case["call"] else 1e-4  # nlme stops iterating on the fitted values early
    return "Worse" if gap < -tolerance else "Better" if gap > tolerance else "Same", bool(fit.boundary)


def classify_tests(case: Case) -> list[str]:
    """Return, for each df method, how xclass's tests compare with R's. Differences are also printed."""
    labels = []
    for df_method, error in measure_test_errors(case).items():
        if error <= TEST_TOLERANCE:
            labels.append(f"{df_method.title()} same")
            continue
        # The df are discontinuous at a boundary, so they can differ if R stops just short of the maximum.
        labels.append("R stopped short" if fit_case(case).loglik > case["loglik"] + 1e-8 else "Tests differ")
        print(f"{labels[-1]}: {df_method} by {error:.1%}, seed {case['seed']}, {case['call']}")
    return labels


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0, help="the first design's seed")
    parser.add_argument("--kinds", default="", help="a regular expression that selects kinds of model")
    parser.add_argument("--store", type=Path, help="write the designs and R's results to this file")
    args = parser.parse_args()
    kinds = [kind for kind in KINDS if re.search(args.kinds, kind)]
    cases = [draw_case(seed, kinds[seed % len(kinds)]) for seed in range(args.seed, args.seed + args.count)]
    cases = [case | result for case, result in zip(cases, run_in_r(cases), strict=True)]
    if args.store:
        lines = (json.dumps(case, separators=(",", ":")) for case in cases if case.get("sigma", 0) > 1e-4)
        args.store.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
    outcome_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        outcome, on_boundary = classify_result(case)
        labels = ["Designs", outcome, *(["On a boundary"] if on_boundary else [])]
        labels += classify_tests(case) if outcome == "Same" and "tests" in case else []
        for row in (case["kind"], "All"):
            outcome_counts[row].update(labels)
        if outcome == "Worse":
            print(f"Worse than R: seed {case['seed']}, {case['call']}")
    columns = ["Designs", "On a boundary", "Same", "Better", "Worse", "R failed", "No maximum", "Not identified"]
    columns += ["Satterthwaite same", "Kenward-Roger same", "R stopped short", "Tests differ"]
    print("| Model | " + " | ".join(columns) + " |\n|:--" + "|--:" * len(columns) + "|")
    for kind in [*kinds, "All"]:
        print(
            f"| {kind.replace('|', '&#124;')} | "
            + " | ".join(str(outcome_counts[kind][name]) for name in columns)
            + " |"
        )
    return int(outcome_counts["All"]["Worse"] + outcome_counts["All"]["Tests differ"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
