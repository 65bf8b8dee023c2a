"""Chapter 18: its title, and its exercises in teaching order."""

TITLE = "Three-level clustered data"
EXERCISE_IDS = (
    "18-rows-left",
    "18-outer-matrices",
    "18-select-all",
    "18-level-equations",
    "18-comparable-fits",
    "18-eblup-plots",
    "18-trace-the-anomaly",
    "18-statements",
    "18-booklet-icc",
    "18-booklet-intercept-test",
    "18-booklet-variance-explained",
    "18-booklet-lost-rows",
    "18-booklet-df",
    "18-booklet-prediction",
    "18-booklet-statements",
)
