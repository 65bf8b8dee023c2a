"""Mistakes about likelihood ratio tests that several chapters name."""

from xclass.questions.base import Mistake

FACTOR_TWO_OMITTED = Mistake(
    "factor 2 missed", "The statistic is not just the gap between the log-likelihoods.", "12.1"
)
FACTOR_AS_ONE_DF = Mistake(
    "factor counted as one degree of freedom", "Count parameters, not names in the formula.", "12.1"
)
REML_ACROSS_FIXED = Mistake(
    "REML across different fixed parts", "Check whether the two fits have the same fixed part.", "12.2"
)
ML_FOR_COVARIANCE = Mistake(
    "ML used to test covariance parameters", "Where the fixed part stays the same, which method is preferred?", "12.2"
)
MIXTURE_OMITTED = Mistake(
    "mixture omitted", "Does the null hypothesis put a variance at the edge of its range?", "12.3"
)
NEEDLESS_MIXTURE = Mistake("mixture used everywhere", "Is any variance zero under this null hypothesis?", "12.4")
STATISTIC_DOUBLED_TWICE = Mistake(
    "statistic doubled twice",
    "The printout gives the log-likelihood. What multiple of the gap is the statistic?",
    "12.1",
)
# Each wrong multiple of a likelihood ratio statistic, with its mistake.
STATISTIC_SCALE_MISTAKES = {
    0.5: FACTOR_TWO_OMITTED.with_reason("The difference is not doubled."),
    2: STATISTIC_DOUBLED_TWICE.with_reason("The difference is doubled twice."),
}
