"""Chapter 7: its title, and its exercises in teaching order."""

TITLE = "Weak separation"
EXERCISE_IDS = (
    "07-few-pairs",
    "07-count-the-evidence",
    "07-match-the-shapes",
    "07-error-of-the-sum",
    "07-read-a-profile",
    "07-chance-of-zero",
    "07-on-the-boundary",
    "07-small-variance-output",
    "07-filled-with-zeros",
    "07-one-more-claim",
    "07-estimable-cells",
    "07-prior-on-a-ridge",
    "07-predict-an-empty-cell",
    "07-three-statements",
    "07-true-statements",
)
