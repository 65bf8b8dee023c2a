"""Chapter 2: its title, and its exercises in teaching order."""

TITLE = "Nested factors"
EXERCISE_IDS = (
    "02-three-pairs",
    "02-which-is-nested",
    "02-two-correlations",
    "02-find-the-pair",
    "02-which-level",
    "02-formula-for-a-study",
    "02-work-backward",
    "02-drop-the-inner",
    "02-merged-levels",
    "02-select-true",
    "02-icc-from-v",
    "02-icc-from-output",
    "02-pick-v",
    "02-matrix-statements",
    "02-average",
    "02-study-statements",
    "02-choose-the-call",
    "02-three-statements",
)
