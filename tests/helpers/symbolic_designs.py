"""The variances of a symbolic design, read from the wording that a learner sees."""

import re

import sympy as sp


def read_variances(pair):
    """Return the shared and the total variance of the two files that `pair` describes."""
    variances = {
        name: sp.Symbol(symbol) for symbol, name in re.findall(r"\$(\w)\$ for (?:each )?(\w+?)s?\b", pair.design)
    }
    same = set(re.findall(r"the same (\w+)", pair.description))
    if "belongs" in pair.design:  # nested, and listed from the outermost factor
        same = set(list(variances)[: list(variances).index(*same) + 1])
    elif len(same) == 2:
        same.add("combination")
    return sum(variance for name, variance in variances.items() if name in same), sum(variances.values())
