"""Chapter 11: its title, and its exercises in teaching order."""

TITLE = "Prediction"
EXERCISE_IDS = (
    "11-one-cluster",
    "11-largest-blup",
    "11-two-predictions",
    "11-credibility-symbols",
    "11-exposure",
    "11-overall-mean",
    "11-reml-by-hand",
    "11-crossed",
    "11-credibility-select-all",
    "11-implied-credibility",
    "11-eblup-from-output",
    "11-noisy-plan",
    "11-random-slope",
    "11-three-levels",
    "11-with-or-without-eblup",
    "11-last-level",
    "11-sas-tables",
    "11-one-row-slope",
    "11-eblup-statements",
)
