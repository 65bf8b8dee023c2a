"""The tables and figures that the chapters of Part III share."""

import numpy as np
import pandas as pd
from scipy import stats

import xclass as xc
from xclass.views import analysis

GROWTH = xc.dataset("orthodont")


def test_hypothesis_table_gives_each_test_its_null_distribution_and_decision():
    smaller, larger = (xc.fit(f"distance ~ age + Sex + ({effects} | Subject)", GROWTH) for effects in ("1", "age"))
    statistic = 2 * (larger.loglik - smaller.loglik)
    p_value, t = stats.chi2.sf(statistic, [1, 2]).mean(), larger.fixed.t["SexMale"]
    tests = [
        analysis.compute_likelihood_ratio_test("1", "null", "alternative", "A, B", smaller, larger),
        analysis.compute_f_test("2", "null", "alternative", "B", larger, "Sex"),
        analysis.compute_t_test("3", "null", "alternative", "B", larger, "SexMale"),
    ]
    sex_p_value = 2 * stats.t.sf(t, 25)
    assert analysis.format_hypothesis_table(tests).markdown.splitlines()[-3:] == [
        rf"| 1 | A, B | REML | {statistic:.2f} | $\tfrac12\chi^2_{{1}} + \tfrac12\chi^2_{{2}}$ "
        f"| {p_value:.4f} | Do not reject $H_0$ |",
        rf"| 2 | B | REML | {t**2:.2f} | $F_{{1,\,25}}$ | {sex_p_value:.4f} | Reject $H_0$ |",
        rf"| 3 | B | REML | {t:.2f} | $t_{{25}}$ | {sex_p_value:.4f} | Reject $H_0$ |",
    ]


def test_group_summary_counts_only_observed_responses():
    data = pd.DataFrame({"plan": list("aaab"), "cost": [1, 3, np.nan, 5]})
    assert "| a | 2 | 2.0 | 1.4 | 1.0 | 3.0 |" in analysis.format_group_summary(data, "cost", ["plan"], 1).markdown


def test_boxes_follow_the_order_of_a_categorical():
    groups = pd.Series(pd.Categorical(list("aabb"), ["b", "a"]), name="plan")
    (axes,) = analysis.plot_boxes("Boxes", {"cost": pd.Series([1, 3, 10, 30])}, groups).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["b", "a"]
    assert [line.get_ydata()[0] for line in axes.lines if line.get_linewidth() == 2] == [20, 2]


def test_model_diagram_describes_its_arrows_and_final_model():
    chart = analysis.plot_model_diagram({"A": (0, 0, "loaded"), "B": (0, 1, "reduced")}, [("A", "B", "H1")], "B")
    assert chart.description == "The models tried: H1, A to B. The final model is B"
    assert "B (final)\nreduced" in [text.get_text() for text in chart.axes[0].texts]
