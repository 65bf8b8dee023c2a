"""Data, tables and figures for chapter 21."""

from collections.abc import Mapping

lazy import numpy as np
lazy import pandas as pd

from xclass.formatting import MarkdownText, format_table
from xclass.formula.structures import AR1, Unstructured, VarIdent
from xclass.views import analysis
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.exact.residuals import Residual
lazy from xclass.fitting.result import Fit, fit
lazy from xclass.views.charts import Chart, draw_heat_map
lazy from xclass.views.explorer import Explorer, create_slider, create_switch

_CHAIN_COUNT, _VISIT_COUNT = 24, 5


def simulate_inspections() -> pd.DataFrame:
    """Simulate hazard scores of stores in chains, with AR(1) residuals that vary more at the first visit."""
    rng = np.random.RandomState(2)
    chain_of_store = np.repeat(np.arange(_CHAIN_COUNT), rng.randint(3, 8, _CHAIN_COUNT))
    store_count = chain_of_store.size
    store, visit = np.divmod(np.arange(store_count * _VISIT_COUNT), _VISIT_COUNT)
    chain = chain_of_store[store]
    dock, overtime, program = (rng.random_sample(store_count) < 0.5)[store], rng.randint(0, 13, store.size), chain % 2
    first, second = rng.standard_normal((2, _CHAIN_COUNT))[:, chain]
    residuals = rng.standard_normal((store_count, _VISIT_COUNT))
    for index in range(1, _VISIT_COUNT):
        residuals[:, index] = 0.45 * residuals[:, index - 1] + np.sqrt(1 - 0.45**2) * residuals[:, index]
    residuals[:, 0] *= 1.5
    slope = -0.5 - 1.5 * program - 0.3 * first + 0.954 * second
    hazard = 50 + slope * visit + 0.5 * overtime + 4 * dock + 5 * first
    hazard += rng.normal(0, 4, store_count)[store] + 3 * residuals.ravel()
    return pd.DataFrame(
        {
            "chain": chain + 1,
            "store": store + 1,
            "visit": visit,
            "hazard": hazard.round(1),
            "overtime": overtime,
            "dock": dock.astype(int),
            "program": program,
            "stage": np.where(visit == 0, "first", "later"),
        }
    )


def fit_models(data: pd.DataFrame) -> dict[int, Fit]:
    """Return the chapter's eight REML fits to `data`, by model number."""
    trimmed = "hazard ~ visit + overtime + dock + program + visit:program"
    loaded, effects = f"{trimmed} + visit:dock", "(visit | chain) + (1 | chain:store)"
    series = "chain/store"
    ar1, by_visit, by_stage = AR1("visit", within=series), VarIdent("visit"), VarIdent("stage")
    return {
        1: fit(f"{loaded} + (1 | chain/store)", data),
        2: fit(f"{loaded} + {effects}", data),
        3: fit(f"{loaded} + {effects}", data, correlation=ar1),
        4: fit(f"{loaded} + {effects}", data, variance=by_visit),
        5: fit(f"{loaded} + {effects}", data, variance=by_visit, correlation=ar1),
        6: fit(f"{loaded} + {effects}", data, variance=by_stage, correlation=ar1),
        7: fit(
            f"{loaded} + (visit | chain)", data, variance=by_visit, correlation=Unstructured("visit", within=series)
        ),
        8: fit(f"{trimmed} + {effects}", data, variance=by_stage, correlation=ar1),
    }


def plot_groups(data: pd.DataFrame) -> Chart:
    """Return box plots of the score by visit, without the program and with it, on one scale."""
    panels = {"hazard, no program": data.hazard[data.program == 0], "hazard, program": data.hazard[data.program == 1]}
    chart = analysis.plot_boxes("Scores fall with the program, and hardly move without it", panels, data.visit)
    for axes in chart.axes:
        axes.set_ylim(data.hazard.min() - 2, data.hazard.max() + 2)
    return chart


def plot_chains(data: pd.DataFrame) -> Chart:
    """Plot each store's profile, with a panel for each of the first six chains."""
    chart = Chart("Stores of one chain move together, at different heights", 7, 4, 3, 2, sharex=True, sharey=True)
    for axes, (chain, rows) in zip(chart.axes, data.groupby("chain"), strict=False):
        has_program = rows.program.iloc[0]
        axes.plot(
            rows.hazard.to_numpy().reshape(-1, _VISIT_COUNT).T, color=ORANGE if has_program else BLUE, linewidth=1.2
        )
        axes.set_title(f"Chain {chain}, {'program' if has_program else 'no program'}", size=10)
    chart.figure.supxlabel("visit", size=10)
    chart.figure.supylabel("hazard", size=10)
    return chart


def format_rows(data: pd.DataFrame) -> MarkdownText:
    """Tabulate the first two visits of two stores in each of the first two chains."""
    stores = data.drop_duplicates("store").groupby("chain").store.head(2).iloc[:4]
    rows = data[data.store.isin(stores) & (data.visit < 2)].drop(columns="stage")
    return MarkdownText(format_table(list(rows), rows.itertuples(index=False)))


def format_criteria(models: Mapping[int, Fit], descriptions: Mapping[int, str]) -> MarkdownText:
    """Tabulate the parameter count, log-likelihood, AIC and BIC of each model that has one of `descriptions`."""
    rows = [
        [str(number), text, each.n_parameters, f"{each.loglik:.3f}", f"{each.aic:.2f}", f"{each.bic:.2f}"]
        for number, text in descriptions.items()
        for each in [models[number]]
    ]
    return MarkdownText(format_table(["Model", "Description", "Parameters", "REML logLik", "AIC", "BIC"], rows))


def explore_aliasing() -> Explorer:
    """Return an explorer that moves covariance between the store intercept and R, holding lags 0 and 1 fixed."""
    total, neighbor, lags = 25, 20, np.arange(_VISIT_COUNT)
    chart = Chart("The covariance at each lag, split between the store intercept and the residuals", 7, 2.8)
    (axes,) = chart.axes
    lower, upper = axes.bar(lags, 0, color=ORANGE, label="store intercept"), axes.bar(lags, 0, color=BLUE, label="R")
    axes.set(xlabel="Visits apart", ylabel="Covariance", ylim=(0, 27))
    chart.figure.legend(loc="outside upper center", ncols=2, frameon=False)
    chart.set_animated_artists([*lower, *upper])

    def update_chart(structure: str, store: int) -> str:
        rho = (neighbor - store) / (total - store)
        residual = Residual("ar1" if structure == "AR(1)" else "compound symmetry", rho=rho)
        covariances = [float(value) for value in residual.matrix(_VISIT_COUNT, variance=total - store)[0, :]]
        for lower_bar, upper_bar, covariance in zip(lower, upper, covariances, strict=True):
            lower_bar.set_height(store)
            upper_bar.set_y(store)
            upper_bar.set_height(covariance)
        totals = ", ".join(f"{store + value:.1f}" for value in covariances)
        return f"Residual variance {total - store}, lag 1 correlation {rho:.2f}. The data would see **{totals}**."

    return Explorer(
        "Can the data see the split?",
        chart,
        update_chart,
        structure=create_switch("Residuals", ["Compound symmetry", "AR(1)"]),
        store=create_slider("Store variance", 12, 0, 20, 1),
    )


def plot_steps() -> Chart:
    """Return the diagram of the models tried."""
    models = {
        "Model 1": (0, 0, "chain and store\nintercepts"),
        "Model 2": (1, 0, "+ chain slope"),
        "Model 3": (1, 1, "AR(1)"),
        "Model 4": (2, 1, "five variances"),
        "Model 5": (1, 2, "AR(1),\nfive variances"),
        "Model 6": (0, 2, "AR(1),\ntwo variances"),
        "Model 7": (1, 3, "unstructured,\nno store intercept"),
        "Model 8": (0, 3, "without\nvisit:dock"),
    }
    steps = [(1, 2, "H1"), (2, 3, "H2"), (3, 4, "AIC"), (3, 5, "H3"), (5, 6, "H4"), (6, 7, "H5"), (6, 8, "H6")]
    return analysis.plot_model_diagram(
        models, [(f"Model {a}", f"Model {b}", label) for a, b, label in steps], "Model 8"
    )


def format_hypotheses(models: Mapping[int, Fit]) -> MarkdownText:
    """Tabulate the chapter's seven tests, from the fits of `fit_models`."""
    comparisons = [
        ("The slope's variance is 0", "It is positive", 1, 2),
        (r"$\phi = 0$", r"$\phi \ne 0$", 2, 3),
        ("All five residual variances are equal", "At least two differ", 3, 5),
        ("The four later variances are equal", "At least two of them differ", 6, 5),
        ("A store's block has the pattern of Model 6", "It has some other pattern", 6, 7),
    ]
    tests = [
        analysis.compute_likelihood_ratio_test(f"H{number}", null, alternative, f"{a} in {b}", models[a], models[b])
        for number, (null, alternative, a, b) in enumerate(comparisons, 1)
    ]
    tests += [
        analysis.compute_f_test("H6", r"$\beta_6 = 0$", r"$\beta_6 \ne 0$", "6", models[6], "visit:dock"),
        analysis.compute_f_test("H7", r"$\beta_5 = 0$", r"$\beta_5 \ne 0$", "8", models[8], "visit:program"),
    ]
    return analysis.format_hypothesis_table(tests)


def plot_implied_covariances(fitted: Fit) -> Chart:
    """Plot V for two stores of one chain, under `fitted`, which has the covariance structure of Model 8."""
    ratios = {"first": 1, "later": fitted.parameters["ratio later"]}
    residual = Residual("ar1", rho=fitted.parameters["Phi"], time="visit", ident=("stage", ratios))
    variances = {name: fitted.variances[name] for name in ("chain:store", "residual")}
    model = Model("(visit | chain) + (1 | chain:store)", variances, D={"chain": fitted.D["chain"]}, residual=residual)
    store, visit = np.divmod(np.arange(2 * _VISIT_COUNT), _VISIT_COUNT)
    at = {"visit": visit.tolist(), "stage": np.where(visit == 0, "first", "later").tolist()}
    V = model.covariance_array(Design.from_labels(chain=[1] * store.size, store=store), at=at)
    chart = Chart("The covariance matrix of two stores of one chain at five visits", 5.2, 4.8)
    draw_heat_map(chart.axes[0], V, [f"{'AB'[a]} {b}" for a, b in zip(store, visit, strict=True)], annotate=True)
    return chart


def plot_residuals_by_visit(model2: Fit, model8: Fit, data: pd.DataFrame) -> Chart:
    """Return box plots by visit of the standardized residuals of two fits to `data`."""
    return analysis.plot_boxes(
        "The first visit's box is the tallest under Model 2, and the boxes are even under Model 8",
        {"Model 2, standardized": model2.residuals("pearson"), "Model 8, standardized": model8.residuals("pearson")},
        data.visit,
        zero_line=True,
    )


def plot_neighbors(model8: Fit) -> Chart:
    """Plot the standardized and the normalized residuals against the same store's value at the previous visit."""
    residuals = {
        "Model 8, standardized": model8.residuals("pearson"),
        "Model 8, normalized": model8.residuals("normalized"),
    }
    chart = Chart("Each residual against the previous one of the same store", 7, 3, len(residuals), sharey=True)
    for axes, (title, values) in zip(chart.axes, residuals.items(), strict=True):
        by_store = values.to_numpy().reshape(-1, _VISIT_COUNT)
        axes.axhline(0, color=GRAY, linestyle="--", linewidth=1)
        axes.plot(by_store[:, :-1].ravel(), by_store[:, 1:].ravel(), "o", color=BLUE, ms=2.5, alpha=0.6)
        axes.set_title(title, size=10, color=INK)
        axes.set_xlabel("Previous residual")
    chart.axes[0].set_ylabel("Residual")
    return chart


def plot_eblups(fitted: Fit) -> Chart:
    """Plot the chains' slope EBLUPs against their intercept EBLUPs, beside a histogram of the stores' EBLUPs."""
    chart = Chart("Neither the chains' EBLUPs nor the stores' have a clear outlier", 7, 2.8, 2)
    left, right = chart.axes
    left.plot(fitted.blups("chain").estimate, fitted.blups("chain", "visit").estimate, "o", color=ORANGE, ms=5)
    left.set(xlabel="Chain intercept EBLUP", ylabel="Chain slope EBLUP")
    right.hist(fitted.blups("chain:store").estimate, bins=12, color=BLUE)
    right.set(xlabel="Store EBLUP", ylabel="Stores")
    return chart
