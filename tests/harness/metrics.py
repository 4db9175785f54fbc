"""Reads Prometheus' text format."""

import re


def sum_series(exposition, metric, **labels):
    """The sum of the metric's series that have these labels."""
    series = re.findall(rf"^{metric}(\{{.*\}})? (\S+)$", exposition, re.MULTILINE)
    wanted = [f'{key}="{value}"' for key, value in labels.items()]
    return sum(float(value) for have, value in series if all(label in have for label in wanted))
