"""Studies in which a treatment is given to whole clusters, and data simulated for them."""

from dataclasses import dataclass

lazy import numpy as np
lazy import pandas as pd

from xclass.bank.seeded_random import SeededRandom

TREATED = "treated"  # the column that is No for the control, and Yes for both other levels


@dataclass(frozen=True)
class Scenario:
    """The nouns and column names of a study.

    `treatment` and `size` are cluster-level columns, and `flag` is a unit-level column of No and Yes. `levels` are
    sorted, so Control is the reference.
    """

    response_text: str
    response: str
    unit: str
    cluster: str
    treatment: str
    levels: tuple[str, str, str]
    flag: str
    size: str

    @property
    def loaded_formula(self) -> str:
        return f"{self.response} ~ {self.treatment} * {self.flag} + {self.size}"

    @property
    def description(self) -> str:
        control, first, second = self.levels
        return (
            f"An insurer studies {self.response_text} (`{self.response}`). Each {self.cluster} is given one "
            f"treatment (`{self.treatment}`): {control}, {first} or {second}."
        )


SCENARIOS = [
    Scenario(
        "the labor hours of car repairs",
        "hours",
        "repair",
        "shop",
        "contract",
        ("Control", "Flat", "Shared"),
        "towed",
        "bays",
    ),
    Scenario(
        "the days taken to close claims",
        "days",
        "claim",
        "team",
        "software",
        ("Control", "Guided", "Scripted"),
        "disputed",
        "adjusters",
    ),
    Scenario(
        "the satisfaction scores of customers",
        "score",
        "customer",
        "broker",
        "training",
        ("Control", "Online", "Workshop"),
        "bundled",
        "agents",
    ),
    Scenario(
        "the cost, in hundreds, of treating patients",
        "cost",
        "patient",
        "clinic",
        "payment",
        ("Control", "Episode", "Salary"),
        "chronic",
        "doctors",
    ),
]


def simulate_study(draw: SeededRandom, scenario: Scenario, sd_ratios: tuple[float, float] = (1, 1)) -> pd.DataFrame:
    """Return a row for each unit, with the control's clusters first.

    `sd_ratios` are the residual standard deviations of the other two levels, over the control's. Whether the treatment
    has an effect, interacts with the flag, or is confounded with the size is drawn.
    """
    level_of_cluster = np.repeat(np.arange(3), draw.next_integer(7, 9))
    size_shifts = draw.shuffle_items([0, 0, draw.choose_item([3, 5])])
    sizes = np.array([draw.next_integer(2, 9) + size_shifts[level] for level in level_of_cluster])
    cluster = np.repeat(np.arange(len(sizes)), [draw.next_integer(5, 10) for _ in sizes])
    level = level_of_cluster[cluster]
    # Alternating within a cluster puts both values of the flag under every treatment.
    flag = np.array([index % 2 if draw.uniform() < 0.6 else 0 for index in range(len(cluster))])
    treatment_effects = draw.choose_item([-1, 1]) * np.array(
        draw.choose_item([(0, 0, 0), (0, 0, 0), (0, 7, 7), (0, 0, 7), (0, 7, 0)])
    )
    interactions = np.array(draw.choose_item([(0, 0, 0), (0, 0, 0), (0, 7, 7), (0, -7, -7)]))
    response = (
        draw.next_integer(48, 58)
        + treatment_effects[level]
        + (draw.next_integer(9, 14) + interactions[level]) * flag
        + draw.choose_item([-1.1, -0.4, 0.4, 1.1]) * sizes[cluster]
        + np.array(draw.next_normals(len(sizes), draw.choose_item([3, 3.5, 4])))[cluster]
        + np.array([1, *sd_ratios])[level] * draw.next_normals(len(cluster), 4 if max(sd_ratios) > 1 else 6)
    )
    return pd.DataFrame(
        {
            scenario.response: response.round(1),
            scenario.cluster: cluster + 1,
            scenario.treatment: np.array(scenario.levels)[level],
            TREATED: np.where(level > 0, "Yes", "No"),
            scenario.flag: np.where(flag, "Yes", "No"),
            scenario.size: sizes[cluster],
        }
    )
