"""CMC, DET and error-versus-discard curves, with a panel for each probe condition."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from curate.evaluation.summary import DET_RATES

# Each method's `MethodResult`, as a dictionary.
Methods = dict[str, dict[str, Any]]

_MOST_PANELS, _ACROSS = 12, 3
_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5])
_LOWEST = 5e-4


def cmc(methods: Methods, file_format: str = "png") -> bytes:
    def draw(axes: Axes, figures: dict[str, Any], **style: Any) -> None:
        rates = 100 * np.array(figures["cmc"])
        axes.plot(np.arange(1, len(rates) + 1), rates, marker=".", **style)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        lowest = min(rates.min(initial=100) - 1, axes.get_ylim()[0] if len(axes.lines) > 1 else 95)
        axes.set(xlabel="Rank", ylabel="Identified (%)", ylim=(lowest, 100 + (100 - lowest) / 30))

    return _panels(methods, draw, file_format)


def det(methods: Methods, file_format: str = "png") -> bytes:
    def draw(axes: Axes, figures: dict[str, Any], **style: Any) -> None:
        misses = np.clip(np.array(figures["det"], float), _LOWEST, 1 - _LOWEST)
        axes.plot(ndtri(DET_RATES[: len(misses)]), ndtri(misses), **style)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_ticks(ndtri(_TICKS), [f"{100 * tick:g}" for tick in _TICKS])
        axes.set(xlabel="False match rate (%)", ylabel="False non-match rate (%)")
        axes.set(xlim=ndtri([_LOWEST, 0.5]), ylim=ndtri([0.8 * _LOWEST, 0.9]))

    return _panels(methods, draw, file_format)


def edc(methods: Methods, file_format: str = "png") -> bytes:
    """Error against the share of probes that are rejected for their quality."""

    def draw(axes: Axes, figures: dict[str, Any], **style: Any) -> None:
        points = [(point["rejected"], point["rank1_error"]) for point in figures["by_quality"]]
        axes.plot(*100 * np.transpose(points), marker=".", clip_on=False, **style)
        axes.set(xlabel="Probes rejected for quality (%)", ylabel="Rank-1 error of the rest (%)")
        axes.set_ylim(0, max(1.08 * axes.dataLim.y1, 1))

    return _panels(methods, draw, file_format)


PLOTS = {"cmc": cmc, "det": det}


def _panels(methods: Methods, draw: Callable[..., None], file_format: str) -> bytes:
    conditions = list(next(iter(methods.values()))["conditions"])[:_MOST_PANELS]
    across = min(len(conditions), _ACROSS)
    down = -(-len(conditions) // across)
    figure = Figure(figsize=(3.8 * across + 2.2, 3.6 * down), layout="constrained")
    for place, condition in enumerate(conditions, 1):
        axes = figure.add_subplot(down, across, place)
        axes.set_title(condition[:40], parse_math=False)
        axes.grid(alpha=0.3)
        for result, style in zip(methods.values(), _styles(), strict=False):
            draw(axes, result["conditions"][condition], **style)
    legend = figure.legend(axes.lines, methods, loc="outside right upper", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    buffer = io.BytesIO()
    # Publishers refuse the Type 3 fonts that a PDF would otherwise get.
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(buffer, format=file_format, dpi=110)
    return buffer.getvalue()


def _styles() -> Iterator[dict[str, str]]:
    return ({"color": f"C{n}", "linestyle": line} for line in ("-", "--", ":") for n in range(10))
