"""Chapter 17: its title, and its exercises in teaching order."""

TITLE = "Two-level clustered data"
EXERCISE_IDS = (
    "17-count-parameters",
    "17-two-ratios",
    "17-treatment-standard-error",
    "17-select-all",
    "17-choose-the-call",
    "17-f-test-df",
    "17-type-one-or-three",
    "17-next-step",
    "17-ratio-from-v",
    "17-plot-statements",
    "17-three-statements",
    "17-booklet-which-pair",
    "17-booklet-variance-test",
    "17-booklet-fixed-test",
    "17-booklet-test-statements",
    "17-booklet-prediction",
    "17-booklet-icc",
    "17-booklet-eblup",
    "17-booklet-model-statements",
    "17-booklet-residual",
)
