"""The plots of docs/papers.md."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure


def _panels(columns: int, rows: int = 1, **options: object) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(10, 1.2 + 2.4 * rows), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False, **options)
    for panel in panels.flat:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def bars(measure: str, groups: Sequence[str], series: Mapping[str, Sequence[float]], chance: float) -> Figure:
    figure, ((panel,),) = _panels(1)
    width = 0.85 / len(series)
    for index, (name, values) in enumerate(series.items()):
        places = np.arange(len(groups)) + (index - (len(series) - 1) / 2) * width
        panel.bar(places, np.array(values) - chance, width, bottom=chance, label=name)
    panel.set(xticks=range(len(groups)), xticklabels=groups, ylabel=measure, ylim=(chance, 2 * chance))
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def ratio_curves(shares: Sequence[float], curves: Mapping[str, Mapping[str, np.ndarray]]) -> Figure:
    """`curves` has, for each data set and encoder, the observed MMD and the null median at each share."""
    figure, (panels,) = _panels(len(curves), sharey=True)
    for panel, (title, encoders) in zip(panels, curves.items(), strict=True):
        for index, (name, values) in enumerate(encoders.items()):
            panel.plot(shares, values[:, 0], f"C{index}o-", markersize=3, label=name if panel is panels[0] else None)
            panel.plot(shares, values[:, 1], f"C{index}:")
        panel.set(title=title, xlabel="Share of the second class")
    panels[0].set(ylabel="MMD (dotted: null median)", ylim=0)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def over_time(months: Sequence[str], series: Mapping[str, Sequence[float]]) -> Figure:
    figure, panels = _panels(2, 2, sharex=True)
    for panel, (name, values) in zip(panels.flat, series.items(), strict=True):
        panel.plot(np.array(months, "datetime64[M]"), values, "o-", markersize=3)
        panel.set(title=name, xticks=np.array(months[::12], "datetime64[M]"), xticklabels=months[::12])
    return figure
