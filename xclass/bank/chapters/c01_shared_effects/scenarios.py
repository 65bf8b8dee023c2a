"""Studies with an assigned treatment and one sampled factor."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrialScenario:
    """A study with an assigned treatment, a sampled factor, a fixed factor and a covariate, by column name."""

    description: str
    response: str
    treatment: str
    sampled_factor: str
    fixed_factor: str
    covariate: str


TRIAL_SCENARIOS = [
    TrialScenario(
        "An insurer samples 30 of its 900 repair shops (`shop`). Each car sent to them is randomly assigned one of the "
        "two ways of ordering parts (`ordering`). The insurer records whether it is a sedan, an SUV or a truck "
        "(`body`), its odometer reading (`miles`) and the repair time (`days`).",
        *("days", "ordering", "shop", "body", "miles"),
    ),
    TrialScenario(
        "A workers compensation insurer samples 45 of the 2,000 clinics in its network (`clinic`). Each back injury "
        "treated there is randomly assigned one of the three return-to-work programs on offer (`program`). The insurer "
        "records whether the job is manual or clerical (`job`), the weekly wage (`wage`) and the time off work "
        "(`weeks`).",
        *("weeks", "program", "clinic", "job", "wage"),
    ),
    TrialScenario(
        "An insurer samples 60 of its 1,500 agencies (`agency`). Each of their renewing customers is randomly assigned "
        "one of the two renewal letters under review (`letter`). The insurer records whether the policy is auto or "
        "home (`line`), the premium (`premium`) and the time until payment (`days`).",
        *("days", "letter", "agency", "line", "premium"),
    ),
]
