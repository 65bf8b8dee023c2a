"""Chapter 3: its title, and its exercises in teaching order."""

TITLE = "Crossed factors"
EXERCISE_IDS = (
    "03-what-is-shared",
    "03-two-correlations",
    "03-read-the-table",
    "03-nested-or-crossed",
    "03-cell-covariance",
    "03-false-link",
    "03-count-the-effects",
    "03-formula-for-a-study",
    "03-select-true",
    "03-pick-v",
    "03-from-equation",
    "03-table-statements",
    "03-average",
    "03-year-on-year",
    "03-choose-the-equation",
    "03-random-terms",
    "03-three-statements",
)
