"""Mistakes about factors and layouts that several chapters name."""

from xclass.questions.base import Mistake

RANDOMIZED_AS_RANDOM = Mistake(
    "randomly assigned taken as a random factor",
    "Ask how the levels were chosen, not how the rows were allotted to them.",
    "1.7",
)
FIXED_AS_RANDOM = Mistake(
    "fixed factor taken as random", "Would a repeat of the study use these same levels, or a fresh sample?", "1.7"
)
RANDOM_AS_FIXED = Mistake(
    "random factor taken as fixed", "One factor's levels only stand in for many others like them.", "1.7"
)
NESTING_REVERSED = Mistake(
    "nesting reversed", "Check which factor lives inside which. Which label tells you the other?", "2.2"
)
EMPTY_CELL_AS_DATA = Mistake("empty cell treated as data", "A count of 0 means that there is no response there.", "4.5")
REFERENCE_LEVEL_COUNTED = Mistake(
    "reference level given a column", "With an intercept, one level of a factor needs no column.", "8.7"
)
