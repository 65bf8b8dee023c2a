"""Chapter 10: its title, and its exercises in teaching order."""

TITLE = "Estimation"
EXERCISE_IDS = (
    "10-weighted-mean",
    "10-two-divisors",
    "10-cluster-variance",
    "10-other-method",
    "10-expected-estimate",
    "10-comparable-fits",
    "10-unlabeled-fits",
    "10-estimator-statements",
    "10-name-the-algorithm",
    "10-new-units",
    "10-choose-remedy",
    "10-below-zero",
    "10-missing-mechanism",
    "10-rows-kept",
    "10-dropout-statements",
    "10-trouble-statements",
    "10-peer-review",
    "10-estimation-review",
)
