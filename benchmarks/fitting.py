"""CPU time of `xc.fit` beside lme4, nlme, glmm and statsmodels, on unbalanced designs.

Needs `pip install glmm statsmodels`, and Rscript on the PATH (or in RSCRIPT) with lme4, nlme and jsonlite.
Each figure is the least of several rounds, taken in turn so that all share the same noise.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xclass as xc

RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
CROSSED = "y ~ 1 + (1 | a) + (1 | b)"
YES_NO = "claimed ~ x + (1 | a) + (1 | b)"
INSTEVAL = "y ~ service + (1 | s) + (1 | d) + (1 | dept)"


@dataclass
class Task:
    name: str
    formula: str
    data: pd.DataFrame
    repeats: int
    options: dict[str, Any] = field(default_factory=dict)
    nlme: str = ""  # the arguments of lme, or of gls if they have no `random`, for models that lme4 and glmm cannot fit


def make_crossed_data(rows: int, columns: int) -> pd.DataFrame:
    """One row per cell, with 30% of the cells empty."""
    random = np.random.RandomState(1)
    a, b = np.nonzero(random.rand(rows, columns) > 0.3)
    x, noise = random.normal(size=(2, len(a)))
    intercept, slope = random.normal(0, 0.012**0.5, (2, rows))[:, a]
    shared = intercept + random.normal(0, 0.008**0.5, columns)[b]
    frame = pd.DataFrame({"a": a, "b": b, "x": x, "y": shared + 0.02**0.5 * noise})
    frame["sloped"] = intercept + slope * x + 0.02**0.5 * noise
    frame["spread"] = intercept + 0.02**0.5 * noise * np.exp(0.3 * x)
    frame["claims"] = random.poisson(np.exp(1 + 0.2 * x + 3 * shared))
    frame["claimed"] = (0.5 * x + 6 * shared + random.logistic(size=len(a)) > 0).astype(int)
    return frame.assign(g=np.array(list("pqr"))[np.digitize(x, [-0.5, 0.5])])


def make_nested_data(count: int) -> pd.DataFrame:
    """Twenty rows an office on average, spread at random over its five adjusters."""
    random = np.random.RandomState(2)
    a, b = random.randint(count, size=20 * count), random.randint(5, size=20 * count)
    y = random.normal(0, 0.5, count)[a] + random.normal(0, 0.4, (count, 5))[a, b] + random.normal(size=len(a))
    return pd.DataFrame({"a": a, "b": b, "y": y})


def make_panel_data(count: int, visit_count: int) -> pd.DataFrame:
    """`count` subjects s, ten to an office a, with 15% of their visits t missing."""
    random, visits = np.random.RandomState(3), np.arange(visit_count)
    s, t = np.divmod(np.arange(count * visit_count), visit_count)
    x = random.normal(size=len(s))
    mean = 10 + 2 * x + random.normal(size=count)[s // 10]
    root = np.linalg.cholesky(0.3 + 0.7 * 0.5 ** np.abs(visits[:, None] - visits))
    y = mean * (1 + (random.normal(size=(count, visit_count)) @ root.T).ravel() / 10)
    frame = pd.DataFrame({"a": s // 10, "s": s, "t": t + 1, "x": x, "y": y, "g": s % 3, "h": s % 2})
    return frame[random.rand(len(s)) < 0.85]


def list_structure_tasks() -> list[Task]:
    """The textbook's residual structures, with and without a random term, on a small and a large panel."""
    symmetry = {"correlation": xc.CompoundSymmetry("a/s")}, "correlation = corCompSymm(form = ~1 | a/s)"
    general = {"correlation": xc.Unstructured("t", "a/s")}, "correlation = corSymm(form = ~t | a/s)"
    covariance = general[0] | {"variance": xc.VarIdent("t")}, f"{general[1]}, weights = varIdent(form = ~1 | t)"
    power = {"variance": xc.VarPower()}, "weights = varPower()"
    models: list[tuple[str, str, dict[str, Any], str]] = [
        ("Compound symmetry", "", *symmetry),
        ("Compound symmetry", "a", *symmetry),
        ("Unstructured with VarIdent", "", *covariance),
        ("Unstructured", "a", *general),
        ("VarIdent by two", "s", {"variance": xc.VarIdent("h * g")}, "weights = varIdent(form = ~1 | h * g)"),
        ("VarPower of fitted", "", *power),
        ("VarPower of fitted", "s", *power),
    ]
    tasks = []
    for count, visit_count, repeats in [(50, 4, 5), (2000, 5, 1)]:
        data = make_panel_data(count, visit_count)
        for name, group, options, arguments in models:
            title = f"{name}, {'lme' if group else 'gls'}, {count:,} x {visit_count}"
            term, random = (f" + (1 | {group})", f"random = ~1 | {group}, ") if group else ("", "")
            tasks.append(Task(title, f"y ~ x{term}", data, repeats, options, f"y ~ x, {random}{arguments}"))
    return tasks


def measure_seconds(run: Callable[[], Any], repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        run()
    return (time.process_time() - start) / repeats


def measure_in_r(data: Any, call: str, repeats: int, setup: str | None = None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as directory:
        cases_path, results_path = Path(directory, "cases.json"), Path(directory, "results.json")
        case = {"data": data, "call": call, "repeats": repeats, "setup": setup}
        cases_path.write_text(json.dumps([case]), encoding="utf-8")
        subprocess.run(
            [RSCRIPT, Path(__file__).parents[1] / "tools" / "fit_in_r.R", cases_path, results_path], check=True
        )
        (result,) = json.loads(results_path.read_text(encoding="utf-8"))
    if "error" in result:
        raise RuntimeError(result["error"])
    return result


def fit_with_glmm(formula: str, data: pd.DataFrame, family: str = "gaussian") -> Any:
    """Without Satterthwaite's df, although xclass's time includes them for crossed terms."""
    import glmm

    return glmm.fit(data, formula, family, satterthwaite=False, anova_test="Wald")


def convert_to_factors(data: pd.DataFrame) -> pd.DataFrame:
    return data.astype({name: "category" for name in ("a", "b", "s", "d", "dept") if name in data})


def measure_fit(task: Task) -> dict[str, float]:
    """From formula and data frame to the table of coefficients."""
    family = task.options.get("family", "gaussian")
    link = repr(task.options["link"]) if "link" in task.options else ""
    call = f"lmer({task.formula}, d)" if family == "gaussian" else f"glmer({task.formula}, d, {family}({link}))"
    data = "InstEval" if task.formula == INSTEVAL else task.data.to_dict("list")
    call = f"{'lme' if 'random' in task.nlme else 'gls'}({task.nlme}, data = d)" if task.nlme else call
    r = measure_in_r(data, call, task.repeats)
    if xc.fit(task.formula, task.data, **task.options).loglik < r["loglik"] - 2e-3:
        raise RuntimeError(f"{task.name}: the log-likelihood is below R's.")
    seconds = {"xclass": measure_seconds(lambda: xc.fit(task.formula, task.data, **task.options).fixed, task.repeats)}
    if not task.nlme and not link:
        factors = convert_to_factors(task.data)
        seconds["glmm"] = measure_seconds(lambda: fit_with_glmm(task.formula, factors, family), task.repeats)
    if task.formula == CROSSED:
        from statsmodels.formula.api import mixedlm

        terms = {"a": "0 + C(a)", "b": "0 + C(b)"}
        groups = np.ones(len(task.data))
        seconds["statsmodels"] = measure_seconds(
            lambda: mixedlm("y ~ 1", task.data, groups=groups, vc_formula=terms).fit(), 1
        )
    return seconds | {"R": r["seconds"]}


def measure_refits(data: pd.DataFrame) -> dict[str, float]:
    """xclass refits 1,000 responses. The peers take them one at a time, so 100 are timed and multiplied by 10."""
    fit, factors = xc.fit(CROSSED, data), convert_to_factors(data)
    Y = fit.simulate(1000)
    frames = [factors.assign(y=y) for y in Y.T[:100]]
    columns = data.to_dict("list") | {f"y{j}": y.tolist() for j, y in enumerate(Y.T[:100], 1)}
    r = measure_in_r(columns, "refit(first, d[[paste0('y', i)]])", 100, f"first <- lmer({CROSSED}, d); i <- 1")
    by_peer = measure_seconds(lambda: [fit_with_glmm(CROSSED, frame) for frame in frames], 1)
    return {"xclass": measure_seconds(lambda: fit.refit(Y), 2), "R": 1000 * r["seconds"], "glmm": 10 * by_peer}


def measure_peak_memory(path: Path) -> str:
    """The peak memory of a fresh Python that reads InstEval and fits it."""
    if sys.platform != "linux":
        return "not measured"
    code = f"import pandas, xclass; xclass.fit({INSTEVAL!r}, pandas.read_csv({str(path)!r})).fixed; "
    code += "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return f"{int(subprocess.check_output([sys.executable, '-c', code])) / 1024:.0f} MB"


def main(rounds: int = 3) -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "insteval.csv")
        subprocess.run([RSCRIPT, "-e", f"write.csv(lme4::InstEval, '{path.as_posix()}')"], check=True)
        insteval, memory = pd.read_csv(path), measure_peak_memory(path)
    data = make_crossed_data(200, 10)
    lme = "spread ~ x, random = ~1 | a, "
    formula = "spread ~ x + (1 | a)"
    tasks = [
        Task("12 x 6 crossed", CROSSED, make_crossed_data(12, 6), 20),
        Task("200 x 10 crossed", CROSSED, data, 20),
        Task("InstEval", INSTEVAL, insteval, 1),
        Task("30 x 5 nested", "y ~ 1 + (1 | a/b)", make_nested_data(30), 20),
        Task("3,000 x 5 nested", "y ~ 1 + (1 | a/b)", make_nested_data(3000), 1),
        Task("Correlated slope", "sloped ~ x + (x | a)", data, 10),
        Task("VarIdent", formula, data, 10, {"variance": xc.VarIdent("g")}, lme + "weights = varIdent(form = ~1 | g)"),
        Task("VarExp", formula, data, 10, {"variance": xc.VarExp("x")}, lme + "weights = varExp(form = ~x)"),
        Task(
            "AR(1)", formula, data, 10, {"correlation": xc.AR1("b", "a")}, lme + "correlation = corAR1(form = ~b | a)"
        ),
        *list_structure_tasks(),
        Task("Poisson, crossed", "claims ~ x + (1 | a) + (1 | b)", data, 3, {"family": "poisson"}),
        *(
            Task(f"{link.title()}, {name}", YES_NO, frame, repeats, {"family": "binomial", "link": link})
            for link in ("logit", "probit")
            for name, frame, repeats in [
                ("30 x 6 crossed", make_crossed_data(30, 6), 10),
                ("200 x 10 crossed", data, 3),
                ("1,000 x 30 crossed", make_crossed_data(1000, 30), 1),
            ]
        ),
    ]
    results = {task.name: [measure_fit(task) for _ in range(rounds)] for task in tasks}
    results["1,000 refits of 200 x 10"] = [measure_refits(data) for _ in range(rounds)]
    print("| CPU ms (times xclass) | xclass | lme4 or nlme | glmm | statsmodels |\n|:--|--:|--:|--:|--:|")
    for name, runs in results.items():
        best = pd.DataFrame(runs).min() * 1000
        peers = [
            f"{best[peer]:,.1f} ({best[peer] / best['xclass']:,.1f})" if peer in best else ""
            for peer in ("R", "glmm", "statsmodels")
        ]
        print(f"| {name} | {best['xclass']:,.1f} | {' | '.join(peers)} |")
    print(f"\nPeak memory for InstEval: {memory}")


if __name__ == "__main__":
    main()
