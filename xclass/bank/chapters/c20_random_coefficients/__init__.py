"""Chapter 20: its title, and its exercises in teaching order."""

TITLE = "Longitudinal data with random coefficients"
EXERCISE_IDS = (
    "20-slope-and-peak",
    "20-new-origin",
    "20-select-all",
    "20-profiles",
    "20-levels-to-call",
    "20-three-correlations",
    "20-diagnose-d",
    "20-recentering",
    "20-residuals-by-time",
    "20-eblup-plots",
    "20-three-statements",
    "20-booklet-quadratic-test",
    "20-booklet-cross-level-test",
    "20-booklet-gap",
    "20-booklet-subject-slope",
    "20-booklet-variance",
    "20-booklet-growth-rates",
    "20-booklet-review",
)
