"""An evaluation's figures as tables, laid out like the first paper's Tables 2 to 4."""

from curate.evaluation.summary import FALSE_MATCH_RATES, MethodResult
from curate.recognition.methods import WITH_ATTRIBUTES
from curate.tables.publication import Cell, ResultTable

Methods = dict[str, MethodResult]


def table_files(methods: Methods) -> dict[str, bytes]:
    """Each table as CSV and as LaTeX, by file name. One that would be empty is left out."""
    tables = {
        "accuracy": _accuracy(methods),
        "scatter": _scatter(methods),
        "gallery-by-probe": _gallery_by_probe(methods),
        "error-rates": _error_rates(methods),
    }
    return {
        name: content
        for stem, table in tables.items()
        if table.rows
        for name, content in table.files(stem).items()
    }


def _accuracy(methods: Methods) -> ResultTable:
    """Table 2: a row for each method, with its fusion with the attributes beside it."""
    fused = {name + WITH_ATTRIBUTES for name in methods} & methods.keys()
    variants = {"": "", WITH_ATTRIBUTES: ", with attributes"} if fused else {"": ""}
    columns = [(condition, variant) for condition in _conditions(methods) for variant in variants]

    def cell(name: str, condition: str) -> float | None:
        return _percent(methods[name].conditions[condition].rank1) if name in methods else None

    rows: list[list[Cell]] = [
        [name, *(cell(name + variant, condition) for condition, variant in columns)]
        for name in methods
        if name not in fused
    ]
    header = ["Method", *(condition + variants[variant] for condition, variant in columns)]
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
        [name, gallery, *(_percent(cell["rank1"]) for cell in cells.values())]
        for name, own in methods.items()
        for gallery, cells in own.by_gallery.items()
    ]
    caption = "Rank-1 accuracy (%) by gallery condition (rows) and probe condition (columns)"
    return ResultTable(caption, ("Method", "Gallery", *_conditions(methods)), rows)


def _error_rates(methods: Methods) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            *(name, condition, figures.probes, figures.gallery),
            *map(_percent, (figures.rank1, *figures.rank1_interval, figures.eer)),
            *map(_percent, figures.fnmr.values()),
        ]
        for name, own in methods.items()
        for condition, figures in own.conditions.items()
    ]
    header = ["Method", "Condition", "Probes", "Gallery", "Rank-1", "From", "To", "EER"]
    header += [f"FNMR at {100 * rate:g}%" for rate in FALSE_MATCH_RATES]
    return ResultTable("Rank-1 accuracy with its 95% interval, and error rates (%)", header, rows)


def _conditions(methods: Methods) -> list[str]:
    return list(next(iter(methods.values())).conditions)


def _percent(rate: float | None) -> float | None:
    return None if rate is None else 100.0 * rate
