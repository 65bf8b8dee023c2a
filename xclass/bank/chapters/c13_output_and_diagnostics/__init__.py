"""Chapter 13: its title, and its exercises in teaching order."""

TITLE = "Output and diagnostics"
EXERCISE_IDS = (
    "13-read-stddev",
    "13-contrast",
    "13-three-residuals",
    "13-two-correlations",
    "13-rebuild",
    "13-normalize",
    "13-match-qq",
    "13-influence",
    "13-select-all",
    "13-residual-plots",
    "13-profiles",
    "13-eblup-plots",
    "13-residual-blocks",
    "13-check-the-memo",
    "13-diagnostics",
)
