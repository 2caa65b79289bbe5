"""Attribute accuracies as tables and plots for a paper."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from attributes.accuracy import Accuracy
from curate.classifiers.results import Training, mean_accuracy
from curate.tables.publication import Cell, ResultTable, in_percent

_MARKERS = "osD"


def accuracy_files(training: Training) -> dict[str, bytes]:
    """The contents of a run's table and plot, by file name."""
    rows: list[list[Cell]] = []
    for name, trained in training.attributes.items():
        row: list[Cell] = [name, trained.positives, trained.negatives]
        if a := trained.accuracy:
            percents = (100 * rate for rate in (a.balanced_accuracy, *a.interval))
            row += [a.positives, a.negatives, *percents, 100 * a.auc, trained.basis]
            row.append(in_percent(a.precision))
        rows.append(row)
    rows.append(["Mean", *[None] * 4, in_percent(mean_accuracy(training))])
    header = (
        *("Attribute", "Train yes", "Train no", "Test yes", "Test no"),
        *("Accuracy (%)", "Low (%)", "High (%)", "AUC (%)", "Against", "Precision (%)"),
    )
    caption = (
        f"Balanced accuracy of the attribute classifiers ({training.features}, "
        f"{_method(training)}) on held-out faces, with 95% intervals."
    )
    padded = [row + [None] * (len(header) - len(row)) for row in rows]
    table = ResultTable(caption, header, padded, decimals=1)
    return table.files("accuracy") | _plot("accuracy", [training])


def reducer_files(trainings: list[Training]) -> dict[str, bytes]:
    """The table and plot of runs that differ only in their reducer, by file name."""
    rows: list[list[Cell]] = [
        [name, *(in_percent(_accuracies(run)[name].balanced_accuracy) for run in trainings)]
        for name in _accuracies(trainings[0])
    ]
    rows.append(["Mean", *(in_percent(mean_accuracy(run)) for run in trainings)])
    header = "Attribute", *(f"{_method(run)} (%)" for run in trainings)
    caption = "Balanced accuracy on held-out faces, by the method of dimension reduction."
    table = ResultTable(caption, header, rows, decimals=1)
    return table.files("reducers") | _plot("reducers", trainings)


def _method(training: Training) -> str:
    return "SVM" if training.reducer == "none" else f"{training.reducer.upper()}+SVM"


def _accuracies(training: Training) -> Mapping[str, Accuracy]:
    return {name: own.accuracy for name, own in training.attributes.items() if own.accuracy}


def _plot(stem: str, trainings: list[Training]) -> dict[str, bytes]:
    """Each attribute's accuracy with its interval. There is no plot if none could be tested."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    names = [
        name.replace("_", " ") + " (against keywords)" * (own.basis == "keywords")
        for name, own in trainings[0].attributes.items()
        if own.accuracy
    ]
    if not names:
        return {}
    # The margins are set by hand, since a layout engine would draw everything twice.
    left, height = 0.3 + 0.085 * max(map(len, names)), len(names) * (0.18 + 0.1 * len(trainings))
    figure = Figure(figsize=(left + 4.7, height + 1))
    width, whole_height = figure.get_size_inches()
    axes = figure.add_axes((left / width, 0.6 / whole_height, 4.5 / width, height / whole_height))
    for place, training in enumerate(trainings):
        accuracies = _accuracies(training).values()
        values, lows, highs = (
            100 * np.array([(a.balanced_accuracy, *a.interval) for a in accuracies]).T
        )
        rows = np.arange(len(names)) + 0.24 * (place - (len(trainings) - 1) / 2)
        style: dict[str, Any] = {
            "fmt": _MARKERS[place],
            "markersize": 4,
            "label": _method(training),
        }
        axes.errorbar(values, rows, xerr=(values - lows, highs - values), clip_on=False, **style)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(min(50, axes.get_xlim()[0]), 100), ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel("Balanced accuracy on held-out faces, with 95% interval (%)")
    axes.grid(alpha=0.3)
    figure.legend(loc="upper right", ncols=len(trainings), frameon=False)
    files = {}
    with rc_context({"pdf.fonttype": 42}):  # Publishers refuse the default, Type 3.
        for kind in "pdf", "png":
            figure.savefig(content := io.BytesIO(), format=kind, dpi=150)
            files[f"{stem}.{kind}"] = content.getvalue()
    return files
