"""Chapter 4: its title, and its exercises in teaching order."""

TITLE = "Incomplete designs"
EXERCISE_IDS = (
    "04-read-the-table",
    "04-shares-nothing",
    "04-along-a-chain",
    "04-from-incidence",
    "04-could-it-be-nested",
    "04-count-pairs",
    "04-connect",
    "04-second-partner",
    "04-price-of-a-shortcut",
    "04-kinds-of-gap",
    "04-choose-the-equation",
    "04-equation-to-matrix",
    "04-variance-of-the-average",
    "04-three-statements",
    "04-true-statements",
)
