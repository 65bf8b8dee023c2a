"""Chapter 7's experiments and non-numeric keys, each by a second route."""

import re

import numpy as np
import pytest
from helpers.bank import list_variants

import xclass as xc
from xclass.views.chapters import weak_separation as show


def compute_reml_loglik(data, adjuster, shop, residual):
    """Return the REML log-likelihood up to a constant, from the full V."""
    a, s = (np.equal.outer(data[name].to_numpy(), data[name].to_numpy()) for name in ("adjuster", "shop"))
    V = adjuster * a + shop * s + residual * np.eye(len(data))
    W, y = np.linalg.inv(V), data.days.to_numpy()
    e = y - (W @ y).sum() / W.sum()
    return -(np.linalg.slogdet(V)[1] + np.log(W.sum()) + e @ W @ e) / 2


def parse_table_body(markdown):
    return [[cell.strip() for cell in line.split("|")[2:-1]] for line in markdown.splitlines() if line[:1] == "|"][2:]


@pytest.mark.parametrize(("off_diagonal", "expected"), [(36, [7.3, 4.3, 2.7]), (2, [13.1, 1.3, 2.2])])
def test_the_estimates_maximize_the_likelihood(off_diagonal, expected):
    data = show.study(off_diagonal)
    estimates = np.array(list(xc.fit(show.FORMULA, data).variances.values()))
    assert estimates.round(1).tolist() == expected
    assert all(
        compute_reml_loglik(data, *(estimates + step)) < compute_reml_loglik(data, *estimates)
        for step in np.vstack([np.eye(3), -np.eye(3)]) / 20
    )


def test_the_ridge_is_shallow_and_the_paired_line_is_flat():
    sparse, paired = show.study(2), show.study(0)
    assert 0 < compute_reml_loglik(sparse, 13.1, 1.3, 2.2) - compute_reml_loglik(sparse, 5, 13, 2.2) < 1.1
    assert compute_reml_loglik(paired, 12, 2, 2) == pytest.approx(compute_reml_loglik(paired, 1, 13, 2))
    likelihood = show.compute_share_likelihood(paired)
    assert likelihood == pytest.approx(likelihood[0])


def test_dropping_either_off_diagonal_claim_moves_the_estimate_to_an_extreme():
    sparse = show.study(2)
    off_diagonal = sparse.index[sparse.adjuster.str[1:] != sparse.shop.str[1:]]
    assert sorted(round(xc.fit(show.FORMULA, sparse.drop(row)).variances["shop"], 1) for row in off_diagonal) == [
        0,
        14.4,
    ]


def test_the_refits_agree_with_the_information_matrix():
    for off_diagonal, row in zip((36, 2), parse_table_body(show.repeat(rich=36, thin=2).markdown), strict=True):
        theory = xc.Model(show.FORMULA, variances=show.TRUE_VARIANCES).separation(show.design(off_diagonal))
        assert float(row[1]) == pytest.approx(theory.se["shop"], rel=0.1)
        assert float(row[3]) == pytest.approx(theory.correlation["adjuster", "shop"], abs=0.1)
    assert row[4] == "21%"


def test_the_gaps_bias_the_mean_as_theory_says():
    _, complete, random, zeros, censored = np.array(parse_table_body(show.gaps(22, count=20).markdown), dtype=float)
    assert random[0] == pytest.approx(complete[0], abs=0.15)
    observed_share = zeros[0] / complete[0]
    assert zeros[3] == pytest.approx(observed_share * (1 - observed_share) * complete[0] ** 2, rel=0.15)
    assert censored[0] < complete[0] - 0.7
    assert (censored[1:3] < 0.7 * complete[1:3]).all()


def test_the_worked_estimate_from_one_pair_has_the_stated_distribution():
    model = xc.Model(show.FORMULA, {"adjuster": 8, "shop": 5, "residual": 3})
    design = xc.Design.from_labels(adjuster=np.repeat(range(50_000), 2), shop=range(100_000))
    first, second = model.simulate(design, seed=0)["days"].to_numpy().reshape(-1, 2).T
    estimates = (first - second) ** 2 / 2 - 3
    assert [estimates.mean(), estimates.std(), (estimates < 0).mean()] == pytest.approx([5, 11.3, 0.46], rel=0.03)


def test_exactly_the_cells_that_create_the_most_informative_pairs_are_accepted():
    for exercise, p in list_variants("07-one-more-claim"):
        counts = np.array(p.counts)
        new_pairs = counts.sum(axis=1)[:, None] + counts.sum(axis=0) - 2 * counts
        assert exercise.parts[0].right == list(map(tuple, np.argwhere(new_pairs == new_pairs.max())))


def test_only_the_keyed_cell_has_an_estimable_mean():
    design_rows = {(i, j): np.r_[np.eye(4)[i], np.eye(4)[j]] for i, j in np.ndindex(4, 4)}
    for exercise, p in list_variants("07-estimable-cells"):
        X = [design_rows[cell] for cell in p.means]
        estimable = {cell for cell, row in design_rows.items() if np.linalg.matrix_rank([*X, row]) == len(X)}
        assert estimable - {*p.means, p.target_cell} == set(exercise.parts[1].right)


def test_the_truncated_moment_estimate_equals_the_fitted_variance():
    for exercise, p in list_variants("07-on-the-boundary", range(12)):
        residuals = np.arange(p.cluster_size) - (p.cluster_size - 1) / 2
        residuals *= p.within**0.5 / residuals.std(ddof=1)
        for part, mean_variance in zip(exercise.parts, p.mean_variances, strict=True):
            days = np.add.outer(np.array([-1, 0, 1]) * mean_variance**0.5, residuals).ravel()
            frame = xc.Design.from_labels(shop=sorted("ABC" * p.cluster_size)).frame.assign(days=days)
            assert xc.fit("days ~ (1 | shop)", frame).variances["shop"] == pytest.approx(float(part.key), abs=1e-3)


def compute_one_way_profile(days, between):
    """Return the REML log-likelihood of a balanced table, up to a constant, maximized over the residual variance."""
    level_count, size = days.shape
    between_square, within_square = size * days.mean(axis=1).var(ddof=1), days.var(axis=1, ddof=1).mean()
    residuals = within_square * np.geomspace(0.3, 3, 2001)
    terms = [
        (level_count - 1, between_square, residuals + size * between),
        (days.size - level_count, within_square, residuals),
    ]
    return max(-sum(df * (np.log(expected) + square / expected) for df, square, expected in terms) / 2)


def test_the_statements_on_a_small_variance_match_the_mean_squares():
    for exercise, p in list_variants("07-small-variance-output"):
        size = p.days.shape[1]
        between_square, within_square = size * p.days.mean(axis=1).var(ddof=1), p.days.var(axis=1, ddof=1).mean()
        is_boundary = between_square <= within_square
        between = max(between_square - within_square, 0) / size
        residual = p.days.var(ddof=1) if is_boundary else within_square

        for claim in exercise.parts[0].claims:
            number = re.search(r"(?:than|of) (\d+(?:\.\d+)?)", claim.text)
            limit = float(number[1]) if number else 0
            truths = {
                "variance of one claim": between + residual > limit,
                "'s average is less": between + residual / size < limit,
                "intraclass": between / (between + residual) < limit,
                "consistent": compute_one_way_profile(p.days, between) - compute_one_way_profile(p.days, limit) < 1.92,
                "practically|no more than": is_boundary,
                "clearly above|positively": not is_boundary,
            }
            assert [true for pattern, true in truths.items() if re.search(pattern, claim.text)] == [claim.true]
