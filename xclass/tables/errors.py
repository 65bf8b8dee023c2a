"""The error for a file that an option of `read_table` can settle."""


class OptionNeededError(ValueError):
    """`problem` describes the file, and `option` is decimal, sheet or labels. A panel words its own cure from them."""

    def __init__(self, problem: str, option: str, cure: str) -> None:
        super().__init__(problem, option, cure)
        self.problem, self.option, self.cure = problem, option, cure

    def __str__(self) -> str:
        return f"{self.problem} {self.cure}"
