"""Chapter 5: its title, and its exercises in teaching order."""

TITLE = "Counts"
EXERCISE_IDS = (
    "05-two-rates",
    "05-multipliers",
    "05-mean",
    "05-match-the-pairs",
    "05-covariance",
    "05-correlation",
    "05-moments-in-symbols",
    "05-frequency-formula",
    "05-strongest-link",
    "05-work-backward",
    "05-two-means",
    "05-new-territory",
    "05-portfolio",
    "05-three-statements",
    "05-true-statements",
)
