"""Chapter 19: its title, and its exercises in teaching order."""

TITLE = "Repeated measures"
EXERCISE_IDS = (
    "19-own-control",
    "19-entries-by-treatment",
    "19-select-all",
    "19-profiles",
    "19-choose-z",
    "19-trials-or-subjects",
    "19-matching-mixed-model",
    "19-marginal-rival",
    "19-residual-boxes",
    "19-three-statements",
    "19-booklet-treatment-test",
    "19-booklet-variances",
    "19-booklet-interaction",
    "19-booklet-contrast",
    "19-booklet-prediction",
    "19-booklet-spread",
    "19-booklet-correlation",
)
