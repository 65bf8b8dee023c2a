"""Chapter 8: its title, and its exercises in teaching order."""

TITLE = "Writing the model"
EXERCISE_IDS = (
    "08-one-line",
    "08-build-d",
    "08-cluster-matrices",
    "08-combine-levels",
    "08-split-equation",
    "08-third-level",
    "08-longitudinal-levels",
    "08-choose-the-equation",
    "08-sensible-term",
    "08-matrix-sizes",
    "08-count-parameters",
    "08-count-three-levels",
    "08-judge-the-levels",
    "08-centering",
    "08-centered-correlation",
    "08-aliased-column",
    "08-empty-cells",
    "08-judge-the-columns",
    "08-story-to-call",
    "08-call-to-equation",
    "08-three-statements",
    "08-select-true",
)
