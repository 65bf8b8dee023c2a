"""Chapter 14: its title, and its exercises in teaching order."""

TITLE = "Power and sample size"
EXERCISE_IDS = (
    "14-design-effect",
    "14-ceiling",
    "14-which-way",
    "14-variance-formula",
    "14-spend-the-budget",
    "14-within-or-between",
    "14-simulated-power",
    "14-select-true",
    "14-correct-the-error",
    "14-most-precise-plan",
    "14-two-plans",
    "14-trial-power",
    "14-offices-needed",
    "14-planning-statements",
)
