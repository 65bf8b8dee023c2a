"""Chapter 9: its title, and its exercises in teaching order."""

TITLE = "Covariance structures"
EXERCISE_IDS = (
    "09-fading",
    "09-name-the-structure",
    "09-possible-d",
    "09-slope-entries",
    "09-in-symbols",
    "09-var-ident",
    "09-select-all",
    "09-choose-r",
    "09-which-structure",
    "09-variance-function",
    "09-ar1-output",
    "09-choose-v",
    "09-unequal-v",
    "09-implied-marginal",
    "09-count",
    "09-marginal-statements",
)
