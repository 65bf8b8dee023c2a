"""Chapter 1: its title, and its exercises in teaching order."""

TITLE = "Shared effects"
EXERCISE_IDS = (
    "01-two-coins",
    "01-what-is-shared",
    "01-icc",
    "01-find-the-pair",
    "01-kind-of-data",
    "01-work-backward",
    "01-weighted-sum",
    "01-difference",
    "01-which-level",
    "01-formula-for-a-study",
    "01-select-true",
    "01-which-distribution",
    "01-icc-from-output",
    "01-printout-statements",
    "01-pick-v",
    "01-study-statements",
    "01-sampled-factor",
    "01-broken-assumption",
    "01-error-of-the-mean",
    "01-three-statements",
)
