from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import xclass as xc

TABLE = [[2, 1, 0], [0, 1, 2], [1, 0, 1]]
SHOP = xc.Design.from_counts(TABLE, factors=("machine", "operator"))


def create_design(table, **options):
    return xc.Design.from_counts(table, factors=("a", "b"), **options)


def create_from_columns(**columns):
    return xc.Design.from_frame(pd.DataFrame(columns), factors=("a", "b"))


def test_machine_example_has_the_counts_pairs_and_graph_of_chapter_4():
    assert SHOP.n == 8 and SHOP.counts.to_numpy().tolist() == TABLE
    kinds = [(), ("machine",), ("operator",), ("machine", "operator")]
    assert SHOP.pairs() == dict(zip(map(frozenset, kinds), [16, 5, 5, 2], strict=True))
    assert SHOP.incidence("operator").toarray().argmax(axis=1).tolist() == [0, 0, 1, 1, 2, 2, 0, 2]
    assert SHOP.components() == [{"machine": ("M1", "M2", "M3"), "operator": ("O1", "O2", "O3")}]
    assert SHOP.edges()[:3] == [("M1", "O1", 2), ("M1", "O2", 1), ("M2", "O2", 1)]
    assert "| **Total** | 3 | 2 | 3 | 8 |" in SHOP._repr_markdown_()
    assert SHOP.add(("M1", "O3")).counts.loc["M1", "O3"] == 1 and SHOP.n == 8


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_random_designs_agree_with_brute_force(depth):
    rng, factors = np.random.default_rng(depth), tuple("abcd"[:depth])
    for _ in range(20):
        rows = rng.integers(rng.integers(1, 9), size=(rng.integers(1, 10), depth))
        design = xc.Design.from_frame(pd.DataFrame(rows, columns=factors), factors=factors)
        shared = (frozenset(np.array(factors)[x == y].tolist()) for x, y in combinations(rows, 2))
        assert design.pairs() == Counter(shared)
        reach = np.linalg.matrix_power((rows[:, None] == rows).any(axis=2), len(rows))
        expected = {tuple(tuple(np.unique(column)) for column in rows[piece].T) for piece in reach}
        assert sorted(tuple(piece.values()) for piece in design.components()) == sorted(expected)
        round_trip = xc.Design.from_counts(design.counts, factors=factors)
        assert sorted(map(round_trip.cell, range(design.n))) == sorted(map(tuple, rows.tolist()))
        assert f"{design.n} |\n\n" in design._repr_markdown_() and design.diagnose().kinds[0] == "size"


def test_labels_keep_their_identity_and_are_escaped():
    assert create_from_columns(a=["x:y", "x"], b=["z", "y:z"]).codes(("a", "b")).tolist() == [1, 0]
    mixed = create_from_columns(a=[1, "1", 1], b=pd.Categorical(["v", "u", "v"], categories=["w", "v", "u"]))
    assert (mixed.levels("a"), mixed.levels("b")) == ((1,), ("v", "u"))
    assert "similar labels" in create_from_columns(a=["x", "X. "], b=[1, 1]).diagnose().kinds
    assert create_from_columns(a=[10**15, 7], b=[0.5, 0.5]).shape == (2, 1)
    assert xc.Design.from_counts([[1]], factors=("office", "operator")).cell(0) == ("Of1", "Op1")
    assert create_design([[1, 0]], levels={"b": [2020, 2021]}).levels("b") == (2020, 2021)
    assert "<b>" not in create_from_columns(a=["<b>"], b=["|"])._repr_markdown_()


def test_rows_with_a_missing_label_are_dropped_and_counted():
    design = create_from_columns(a=["x", None, "y", "z"], b=[1, 2, np.nan, 1])
    assert (design.n, design.dropped, design.frame.index.tolist(), design.levels("a")) == (2, 2, [0, 3], ("x", "z"))
    assert "2 rows with a missing label" in repr(design) and "dropped" in design.diagnose().kinds


def test_a_level_with_no_data_is_kept_but_forms_no_group():
    design = create_design([[1, 0, 1], [0, 0, 0]])
    assert design.counts.shape == (2, 3) and design.incidence("b").shape == (2, 3)
    assert design.codes("b").tolist() == [0, 1] and len(design.components()) == 1


def test_a_huge_design_is_summarized_but_not_tabulated():
    n = 100_000
    design = create_from_columns(a=np.arange(n) // 2, b=np.arange(n))
    assert design.pairs() == {frozenset(): n * (n - 2) // 2, frozenset("a"): n // 2}
    assert "49,980 more" in design._repr_markdown_() and len(str(design.diagnose())) < 2000
    with pytest.raises(ValueError, match="limit"):
        _ = design.counts


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[1, -1]], "negative"),
        ([[1, 0.5]], "whole"),
        ([[1, "2"]], "whole"),
        ([[1, None]], "whole"),
        ([[1, np.nan]], "blank"),
        ([[1, 2], [3]], "ragged"),
        ([], "empty"),
        ([[0, 0]], "empty"),
        ([1, 2], "dimension"),
        ([[10**400, 1]], "limit"),
        ([[2**62, 2**62]], "limit"),
        ([[np.inf, 1]], "limit"),
        (3, "list of rows"),
        ("table", "no counts"),
    ],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(ValueError, match=message):
        create_design(table)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: create_from_columns(a=[], b=[]), "empty"),
        (lambda: create_from_columns(a=[1], B=[1]), "Did you mean 'B'"),
        (lambda: create_from_columns(a=[[1]], b=[1]), "plain labels"),
        (lambda: create_design([[1, 1]], levels={"b": ["x", "x"]}), "different"),
        (lambda: xc.Design.from_counts([[1]], factors=("a", "a")), "own name"),
        (lambda: SHOP.add(("M4", "O1")), "no machine 'M4'"),
        (lambda: SHOP.incidence("machin"), "Did you mean"),
        (lambda: SHOP.diagnose(against={"y": [1, 2]}), "8 values"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("table", "kinds"),
    [
        ([[2, 2], [2, 2]], {"complete", "recycled labels", "connected"}),
        ([[2, 2, 0, 0], [0, 0, 2, 2]], {"nesting", "disconnected"}),
        ([[1, 0], [0, 1]], {"confounded", "one response", "disconnected", "no replication"}),
        ([[2, 2, 2], [0, 0, 0]], {"one level", "empty level", "connected"}),
        (TABLE, {"incomplete", "recycled labels", "connected", "little replication", "gaps"}),
        (
            [[2, 2, 2], [2, 0, 0]],
            {"incomplete", "recycled labels", "one partner", "uneven partners", "connected", "gaps"},
        ),
    ],
)
def test_each_warning_sign_is_found_only_where_it_applies(table, kinds):
    findings = create_design(table).diagnose()
    assert set(findings.kinds) == kinds | {"size"}
    assert "nested" not in str(findings).lower()
    assert ("consistent with nesting" in str(findings)) == bool(kinds & {"nesting", "confounded"})


def test_gaps_are_compared_with_other_columns():
    triangle = create_design(np.tril(np.ones((12, 12))))
    frame = triangle.frame.assign(loss=triangle.positions("a"), flat=0.1)
    design = xc.Design.from_frame(frame, factors=("a", "b"))
    assert "levels of a that miss more levels of b have lower averages" in str(design.diagnose(against="loss"))
    assert "unchecked gaps" in design.diagnose(against="flat").kinds
    noise = np.random.default_rng(0).normal(size=(100, design.n))
    assert sum("related gaps" in design.diagnose(against=y).kinds for y in noise) < 20
