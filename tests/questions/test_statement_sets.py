"""Three-statement parts answered with numerals."""

from itertools import product

import xclass as xc


def test_only_the_true_set_of_numerals_is_correct():
    parts = [xc.exercise("14-three-statements", variant).parts[0] for variant in range(30)]
    assert any(part.answer == "E" for part in parts)
    for part, truths in product(parts, product([False, True], repeat=3)):
        typed = ", ".join(numeral for numeral, truth in zip(("I", "II", "III"), truths, strict=True) if truth) or "none"
        assert bool(part.check(typed)) == (list(truths) == [claim.true for claim in part.claims])
