"""An evaluation's figures as tables, laid out like the first paper's Tables 2 to 4."""

from collections.abc import Collection
from typing import Any

from curate.evaluation.differences import Difference
from curate.evaluation.groups import SHARED_RATE, Group
from curate.evaluation.summary import FALSE_IDENTIFICATION_RATES, FALSE_MATCH_RATES, MethodResult
from curate.recognition.methods import WITH_ATTRIBUTES
from curate.tables.publication import Cell, ResultTable, in_percent

Methods = dict[str, MethodResult]
_AT_RATE = f"FMR {100 * SHARED_RATE:g}%"


def table_files(
    methods: Methods,
    differences: list[Difference],
    groups: list[Group],
    with_attributes: Collection[str],
) -> dict[str, bytes]:
    """Each table as CSV and as LaTeX, by file name. One that would be empty is left out."""
    tables = {
        "accuracy": _accuracy(methods, with_attributes),
        "scatter": _scatter(methods),
        "gallery-by-probe": _gallery_by_probe(methods),
        "error-rates": _error_rates(methods),
        "differences": _differences(differences),
        "groups": group_table(list(map(vars, groups))),
        "quality": _quality(methods),
    }
    return {
        name: content
        for stem, table in tables.items()
        if table.rows
        for name, content in table.files(stem).items()
    }


def _accuracy(methods: Methods, with_attributes: Collection[str]) -> ResultTable:
    """Table 2: a row for each method, with its fusion with the attributes beside it."""
    places = {
        (
            name.removesuffix(WITH_ATTRIBUTES) if name in with_attributes else name,
            name in with_attributes,
        ): own
        for name, own in methods.items()
    }
    variants = sorted({fused for _, fused in places})
    columns = [(condition, fused) for condition in _conditions(methods) for fused in variants]

    def cell(name: str, condition: str, fused: bool) -> float | None:
        own = places.get((name, fused))
        return in_percent(own.conditions[condition].rank1) if own else None

    rows: list[list[Cell]] = [
        [name, *(cell(name, *column) for column in columns)]
        for name in dict.fromkeys(name for name, _ in places)
    ]
    header = ["Method", *(condition + ", with attributes" * fused for condition, fused in columns)]
    return ResultTable("Rank-1 accuracy (%) for each probe condition", header, rows)


def _scatter(methods: Methods) -> ResultTable:
    """Table 3."""
    rows: list[list[Cell]] = [
        [name, own.scatter_between, own.scatter_within, own.scatter_ratio]
        for name, own in methods.items()
        if own.scatter_ratio is not None
    ]
    caption = "Between-class and within-class scatter of the test templates"
    return ResultTable(caption, ("Method", "Between", "Within", "Ratio"), rows)


def _gallery_by_probe(methods: Methods) -> ResultTable:
    """Table 4."""
    rows: list[list[Cell]] = [
        [name, gallery, *(in_percent(cell["rank1"]) for cell in cells.values())]
        for name, own in methods.items()
        for gallery, cells in own.by_gallery.items()
    ]
    caption = "Rank-1 accuracy (%) by gallery condition (rows) and probe condition (columns)"
    return ResultTable(caption, ("Method", "Gallery", *_conditions(methods)), rows)


def _error_rates(methods: Methods) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            *(name, condition, f.probes, f.gallery),
            *map(
                in_percent, (f.rank1, *f.rank1_interval, f.eer, *f.fnmr.values(), *f.fnir.values())
            ),
            *map(in_percent, (f.failure_to_acquire, f.failure_to_enrol)),
        ]
        for name, own in methods.items()
        for condition, f in own.conditions.items()
    ]
    header = ["Method", "Condition", "Probes", "Gallery", "Rank-1", "From", "To", "EER"]
    header += [f"FNMR at FMR {100 * rate:g}%" for rate in FALSE_MATCH_RATES]
    header += [f"FNIR at FPIR {100 * rate:g}%" for rate in FALSE_IDENTIFICATION_RATES]
    caption = (
        "Rank-1 accuracy with its 95% interval, error rates, and the rates of failure to acquire "
        "(FTA) and to enrol (FTE), in %"
    )
    return ResultTable(caption, [*header, "FTA", "FTE"], rows)


def _differences(differences: list[Difference]) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            *(d.method, d.against, d.condition),
            *map(in_percent, (d.rank1, *d.rank1_interval)),
            "<0.001" if d.p_value < 0.001 else f"{d.p_value:.3f}",
            *map(in_percent, (d.eer, *(d.eer_interval or (None, None)))),
        ]
        for d in differences
    ]
    header = ["Method", "Against", "Condition", "Rank-1", "From", "To", "p"]
    caption = "Paired differences in percentage points, with 95% intervals by subject"
    return ResultTable(caption, [*header, "EER", "EER from", "EER to"], rows)


def group_table(groups: list[dict[str, Any]]) -> ResultTable:
    """From each `Group` as a dictionary, so that a saved run's table can be made again."""
    rows: list[list[Cell]] = [
        [
            *(g["column"], g["group"], g["method"], g["subjects"], g["probes"]),
            *map(in_percent, (g["rank1"], *g["rank1_interval"], g["fnmr"], g["fmr"])),
            in_percent(g["failure_to_acquire"]),
        ]
        for g in groups
    ]
    header = ["Column", "Group", "Method", "Subjects", "Probes", "Rank-1", "From", "To"]
    caption = f"Figures (%) by group. FNMR and FMR are at the threshold for an overall {_AT_RATE}"
    return ResultTable(caption, [*header, "FNMR", "FMR", "FTA"], rows)


def _quality(methods: Methods) -> ResultTable:
    rows: list[list[Cell]] = [
        [name, condition, *map(in_percent, (point.rejected, point.rank1_error, point.fnmr))]
        for name, own in methods.items()
        for condition, figures in own.conditions.items()
        for point in figures.by_quality
    ]
    header = "Method", "Condition", "Rejected", "Rank-1 error", f"FNMR at {_AT_RATE}"
    return ResultTable("Errors (%) as the probes of the lowest quality are rejected", header, rows)


def _conditions(methods: Methods) -> list[str]:
    return list(next(iter(methods.values())).conditions)
