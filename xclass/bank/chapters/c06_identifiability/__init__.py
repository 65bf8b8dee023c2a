"""Chapter 6: its title, and its exercises in teaching order."""

TITLE = "Identifiability"
EXERCISE_IDS = (
    "06-same-v",
    "06-two-equations",
    "06-pairs-and-rank",
    "06-one-more",
    "06-weakest-link",
    "06-three-verdicts",
    "06-keep-the-islands",
    "06-finish-the-pilot",
    "06-judge-the-gap",
    "06-what-is-determined",
    "06-twins",
    "06-from-differences",
    "06-steps-that-identify",
    "06-three-statements",
    "06-true-statements",
)
