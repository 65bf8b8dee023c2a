"""Chapter 21: its title, and its exercises in teaching order."""

TITLE = "Clustered longitudinal data"
EXERCISE_IDS = (
    "21-level-of-a-covariate",
    "21-select-all",
    "21-design-statements",
    "21-count-structures",
    "21-aliased-or-nested",
    "21-choose-v",
    "21-residuals-by-time",
    "21-statements",
    "21-booklet-slope-test",
    "21-booklet-structure-test",
    "21-booklet-aic",
    "21-booklet-covariance",
    "21-booklet-cluster-trend",
    "21-booklet-residual",
    "21-booklet-statements",
)
