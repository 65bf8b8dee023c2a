"""Chapter 15: its title, and its exercises in teaching order."""

TITLE = "Case studies"
EXERCISE_IDS = (
    "15-booklet-covariance-test",
    "15-booklet-fixed-test",
    "15-booklet-prediction",
    "15-booklet-marginal-variance",
    "15-booklet-criterion-margin",
    "15-size-it-up",
    "15-which-pair",
    "15-a-new-line",
    "15-size-and-noise",
    "15-ships-expected",
    "15-ships-residual",
    "15-two-remedies",
    "15-rows-or-levels",
    "15-case-statements",
    "15-case-select-all",
)
