"""Checks of scenario claims against facts that are computed by a second route."""

import re

from helpers.bank import list_variants

_COMPARISON = re.compile(r" is (greater|less) than ([\d.]+)\.$")


def _judge_claim(text, match, fact):
    if callable(fact):
        return bool(fact(*match.groups()))
    if comparison := _COMPARISON.search(text):
        return (fact > float(comparison[2])) == (comparison[1] == "greater")
    return match[1] == str(fact) if match.groups() else fact


def assert_claims_recomputed(exercise_id, list_facts, variants=range(100), expects_every_pattern=False):
    """Assert that each claim has the truth value that the facts give it, and that about half of the claims are true.

    `list_facts(exercise, parameters)` maps patterns to facts, and each claim must match exactly one pattern. A fact is
    a predicate of the pattern's groups, the value that the claim compares with a number, the correct value of the
    pattern's one group, or the truth value itself. If `expects_every_pattern`, each of 8 or more patterns must match.
    """
    truths, matched_indices = [], set()
    for exercise, parameters in list_variants(exercise_id, variants):
        facts = list_facts(exercise, parameters)
        for claim in exercise.parts[0].claims:
            ((index, match, fact),) = [
                (index, match, fact)
                for index, (pattern, fact) in enumerate(facts.items())
                if (match := re.search(pattern, claim.text))
            ]
            assert claim.true == _judge_claim(claim.text, match, fact), (exercise.variant, claim.text)
            truths.append(claim.true)
            matched_indices.add(index)
    three_standard_errors = 1.5 / len(truths) ** 0.5
    assert abs(sum(truths) / len(truths) - 0.5) < max(0.1, three_standard_errors)
    if expects_every_pattern:
        assert len(matched_indices) == len(facts) >= 8


def parse_table(prompt):
    """Return the body of the one Markdown table in `prompt` as lists of cells."""
    return [line.strip("| ").split(" | ") for line in prompt.splitlines() if line.startswith("|")][2:]


def get_booklet_fit(booklet, label, method="REML"):
    """Return the fit that `booklet` prints under `label`, such as `Model 2`."""
    (name,) = [name for name in booklet.model_numbers if booklet.get_label(name) == label]
    return booklet.fits[name, method]
