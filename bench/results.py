"""Measurements with their spread, and whether they meet their targets."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measure, with a sample for each round."""

    name: str
    unit: str
    samples: Sequence[float]
    at_least: float | None = None
    at_most: float | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return self.median >= self.at_least
        return None if self.at_most is None else self.median <= self.at_most

    def as_row(self) -> str:
        low, high = min(self.samples), max(self.samples)
        spread = f"{rounded(low)} to {rounded(high)}" if len(self.samples) > 1 else ""
        target = ""
        if self.met is not None:
            bound = f"≥ {self.at_least}" if self.at_most is None else f"≤ {self.at_most}"
            target = f"{bound}: {'met' if self.met else '**missed**'}"
        value = f"{rounded(self.median)} {self.unit}".strip()
        return f"| {self.name} | {value} | {spread} | {target} |"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def ratio(
    name: str,
    ours: Figure,
    theirs: Figure,
    at_least: float | None = None,
    at_most: float | None = None,
) -> Figure:
    """Divides round by round, so that a slow minute counts against both figures alike."""
    samples = [a / b for a, b in zip(ours.samples, theirs.samples, strict=True)]
    return Figure(name, "", samples, at_least, at_most)


def table(figures: Sequence[Figure]) -> str:
    head = ["| Measure | Median | Range | Target |", "|---|---|---|---|"]
    return "\n".join(head + [figure.as_row() for figure in figures])
