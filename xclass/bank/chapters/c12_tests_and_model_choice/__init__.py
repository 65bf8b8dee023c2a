"""Chapter 12: its title, and its exercises in teaching order."""

TITLE = "Tests and model choice"
EXERCISE_IDS = (
    "12-statistic",
    "12-nested-models",
    "12-which-law",
    "12-mixture-p-value",
    "12-factor-test",
    "12-intercept-test",
    "12-slope-test",
    "12-equal-variances",
    "12-which-fits",
    "12-denominator-df",
    "12-interval",
    "12-type-three",
    "12-aic-and-bic",
    "12-aic-or-bic",
    "12-top-down",
    "12-statements",
    "12-select-all",
)
