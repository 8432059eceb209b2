"""The papers' figures, drawn from a project's own measurements."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tagloom.engine import simulation
from tagloom.engine.arrays import Floats
from tagloom.suggestions.evaluation.preannotation import Row

MEASURES = {"P": "Precision, %", "R": "Recall, %", "MAP": "Mean average precision, %"}
LINES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))  # so that colour is not the only cue


def _panels(count: int, title: str) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(1.5 + 4.5 * count, 4.4), layout="constrained", dpi=130)
    figure.suptitle(title)
    panels = [figure.add_subplot(1, count, number + 1) for number in range(count)]
    for axes in panels:
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def plot_steps(rows: list[Row], path: Path) -> None:
    figure, [axes] = _panels(1, "What each step of LWTP adds")
    rows = [row for row in rows if row["varied"] == "steps"]
    axes.bar_label(
        axes.barh([row["method"] for row in rows], [row["F1"] for row in rows]), padding=3
    )
    axes.set_xlabel("Five-tag F1, %")
    axes.invert_yaxis()
    figure.savefig(path)


def plot_neighbours(rows: list[Row], path: Path) -> None:
    figure, panels = _panels(len(MEASURES), "LWTP over the number of neighbours")
    rows = [row for row in rows if row["varied"] == "neighbours"]
    for axes, (measure, label) in zip(panels, MEASURES.items(), strict=True):
        for method, line in zip(dict.fromkeys(row["method"] for row in rows), cycle(LINES)):
            points = [(row["K"], row[measure]) for row in rows if row["method"] == method]
            axes.plot(*zip(*points, strict=True), linestyle=line, marker=".", label=method)
        axes.set(xlabel="K", ylabel=label)
    panels[0].legend()
    figure.savefig(path)


def plot_cosegmented(rows: list[Row], path: Path) -> None:
    figure, panels = _panels(2, "LWTP over the number of co-segmented images")
    rows = [row for row in rows if row["varied"] == "cosegmented"]
    for axes, measure in zip(panels, "PR", strict=True):
        axes.plot([row["SN"] for row in rows], [row[measure] for row in rows], marker="o")
        axes.set(xlabel="SN", ylabel=MEASURES[measure])
    figure.savefig(path)


def plot_effort(efforts: Mapping[str, simulation.Effort], path: Path) -> None:
    figure, [axes] = _panels(1, "Effort of a simulated annotator")
    for (method, effort), line in zip(efforts.items(), cycle(LINES)):
        axes.plot(range(1, len(effort.found)), 100 * effort.found[1:], linestyle=line, label=method)
    axes.set(xscale="log", xlabel="Answers an image", ylabel="Tags found, %", ylim=(0, 101))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()
    figure.savefig(path)


def plot_known_tags(curves: Mapping[str, Floats], path: Path) -> None:
    figure, panels = _panels(len(curves), "Predicting the other tags when some are known")
    for axes, (method, precisions) in zip(panels, curves.items(), strict=True):
        for share, precision, line in zip(simulation.KNOWN_SHARES, precisions, LINES, strict=True):
            axes.plot(simulation.RECALLS, precision, linestyle=line, label=f"{share:.0%} known")
        axes.set(title=method, xlabel="Recall", ylabel="Precision", ylim=(0, 1.01))
    panels[0].legend()
    figure.savefig(path)
