"""Reading results stored from R, and comparing printouts with them."""

import json
import re
from pathlib import Path

import pytest

NUMBER = r"-?\d+\.?\d*(?:e[-+]\d+)?"
# What R echoes of its call and its optimizer, and our own note on a boundary.
ECHO = re.compile(
    r"Formula:|  Model:|Fixed effects:  |Weights:|Control:|    accident_year|optimizer|boundary|Estimated on"
)


def load_cases(name):
    return json.loads((Path(__file__).parents[1] / "reference" / name).read_text(encoding="utf-8"))


def split_words_and_numbers(lines):
    text = "\n".join(line for line in lines if not ECHO.match(line)).strip().replace("ARMA(1,0)", "AR(1)")
    text = text.replace("Phi1", "Phi")
    return [line.split() for line in re.sub(NUMBER, " # ", text).split("\n")], re.findall(NUMBER, text)


def assert_same_printout(actual, expected, rel):
    """The same lines and words, and the same numbers but for R's looser convergence."""
    (words, numbers), (expected_words, expected_numbers) = (
        split_words_and_numbers(actual),
        split_words_and_numbers(expected),
    )
    assert words == expected_words
    for actual_number, expected_number in zip(numbers, expected_numbers, strict=True):
        last_digit = 10.0 ** -len(expected_number.partition(".")[2]) if "." in expected_number else 0
        assert float(actual_number) == pytest.approx(float(expected_number), rel=rel, abs=max(1.1 * last_digit, rel))
