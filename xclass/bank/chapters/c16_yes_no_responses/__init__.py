"""Chapter 16: its title, and its exercises in teaching order."""

TITLE = "Yes/no responses"
EXERCISE_IDS = (
    "16-two-kinds",
    "16-probability",
    "16-latent-correlation",
    "16-match-the-scales",
    "16-probit-mean",
    "16-marginal-odds-ratio",
    "16-response-correlation",
    "16-in-symbols",
    "16-work-backward",
    "16-one-row-per-level",
    "16-read-the-coefficient",
    "16-select-all",
    "16-nested-output",
    "16-expected-claims",
    "16-spread-of-a-total",
    "16-statements",
)
