"""Label tables: ours, FairFace's and CelebA's."""

import math
import re
import unicodedata
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from curate.common.names import digest, path_text, subject_name
from curate.common.sources import Provenance
from curate.tables.cells import Table, plain, read_table, read_text
from data_manifests.attributes import Catalogue, slug
from data_manifests.errors import CurateError
from data_manifests.label_tables import AgeLimits, table_mappings

_ALIASES = {
    **dict.fromkeys(("filename", "file_name", "file_path", "path", "image", "image_id"), "file"),
    **dict.fromkeys(("subject_id", "identity", "person"), "subject"),
    "sex": "gender",
    "license": "licence",
    "image_url": "url",
}
_PROVENANCE = ("title", "creator", "licence", "licence_url", "landing_page", "subject", "split")
_OTHER_COLUMNS = {"", "file", "url", "id", "sha256", "service_test", "keyword_labels", *_PROVENANCE}
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("yes", "y", "true", "t"), True),
    **dict.fromkeys(("no", "n", "false", "f"), False),
    **dict.fromkeys(("", "unknown", "na", "n_a", "nan", "null"), None),
}
_MINOR = "minor"

Claims = dict[str, bool]


@dataclass(frozen=True)
class Problem:
    table: str
    line: int
    message: str


@dataclass(frozen=True)
class Row:
    """`name` is the row's file or URL, as written."""

    line: int
    name: str
    claims: Claims
    provenance: Provenance
    is_minor: bool | None
    sha256: str | None
    # In a manifest, the claims that nothing but a search query vouches for.
    by_keyword: frozenset[str] = frozenset()


@dataclass
class LabelTable:
    path: Path
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def witness(self) -> str:
        """Reading a table again replaces its claims. Its path may name a person, so is hashed."""
        return digest(path_text(self.path)).hex()[:16]

    def report(self, line: int, message: str) -> None:
        self.problems.append(Problem(path_text(self.path), line, message))


def read_labels(path: Path, catalogue: Catalogue, keys: Sequence[str] = ("file",)) -> LabelTable:
    """Read a table, with what could not be used. The first filled of `keys` names each row."""
    table = _celeba_table(path) or read_table(path, keys, _ALIASES)
    labels = LabelTable(path)
    readers = _column_readers(table, catalogue, labels)
    overlong = set(table.overlong_lines())
    for line, cells in table.rows():
        written = next((cells[key] for key in keys if cells.get(key)), "")
        if line in overlong or not written:
            fault = "more cells than the header" if written else f"no {keys[-1]}"
            labels.report(line, f"the row has {fault}, and is left out")
            continue
        claims: Claims = {}
        for column, read in readers.items():
            try:
                claims |= read(cells[column])
            except ValueError:
                labels.report(line, f"{column} has the unreadable value {cells[column]!r}")
        facts = {name: plain(cells[name]) for name in _PROVENANCE if cells.get(name)}
        if "subject" in facts:
            facts["subject"] = subject_name(facts["subject"])
        if facts.get("split", "").lower() in ("train", "test"):
            facts["split"] = facts["split"].lower()
        else:
            facts.pop("split", None)
        labels.rows.append(
            Row(
                line,
                written,
                {name: value for name, value in claims.items() if name in catalogue},
                Provenance(**facts),
                is_minor=claims.get(_MINOR),
                sha256=cells.get("sha256", "").lower() or None,
                by_keyword=frozenset(cells.get("keyword_labels", "").split()),
            )
        )
    return labels


def parse_answer(text: str) -> bool | None:
    """Yes, no or unknown, in any usual spelling. Raises ValueError for anything else."""
    text = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if number := re.fullmatch(r"'?(\+?1|-?0|-1)([.,]0*)?(e\+?0+)?", text, re.IGNORECASE):
        return int(number[1]) == 1
    if slug(text) in _WORDS and (slug(text) or text in ("", "?", "-")):
        return _WORDS[slug(text)]
    raise ValueError(text)


def _column_readers(
    table: Table, catalogue: Catalogue, labels: LabelTable
) -> dict[str, Callable[[str], Claims]]:
    mappings = table_mappings()
    celeba = mappings.celeba if mappings.celeba.signature <= set(table.columns) else None
    general: dict[str, Callable[[str], Claims]] = {}
    direct: dict[str, Callable[[str], Claims]] = {}
    taken: dict[str, str] = {}
    for column in table.columns:
        if column in _OTHER_COLUMNS:
            continue
        name = catalogue.find(celeba.renamed.get(column, column) if celeba else column)
        if column == "age":
            general[column] = partial(_read_age, mappings.ages)
        elif column in mappings.categories:
            general[column] = partial(_read_category, mappings.categories[column])
        elif name in taken:
            labels.report(table.header_line, f"{column} repeats {taken[name]}, and is left out")
        elif name:
            _refuse_three_values(table, column)
            taken[name] = column
            direct[column] = partial(
                _read_flag, name, celeba.opposites.get(name) if celeba else None
            )
        elif not celeba:
            labels.report(table.header_line, f"the column {column} matches no attribute")
    # An attribute's own column comes last, and so outranks what age or gender implies.
    return {column: cache(read) for column, read in (general | direct).items()}


def _refuse_three_values(table: Table, column: str) -> None:
    """Beside -1, a 0 might mean no or unknown; and beside 0, so might a -1."""
    place = table.columns.index(column)
    lines = {cells[place]: line for line, cells in table.grid if place < len(cells)}
    if "0" in lines and "-1" in lines:
        raise CurateError(
            f"{table.path}: {column} holds both 0 (line {lines['0']}) and -1 (line {lines['-1']}), "
            "so either may mean unknown. Use one of them for no, and leave unknown cells empty."
        )


def _read_flag(name: str, opposite: str | None, text: str) -> Claims:
    value = parse_answer(text)
    if value is None:
        return {}
    return {name: value} | ({opposite: not value} if opposite else {})


def _read_category(values: dict[str, list[str]], text: str) -> Claims:
    if slug(text) in values:
        return {name: name in values[slug(text)] for names in values.values() for name in names}
    if parse_answer(text) is None:
        return {}
    raise ValueError(text)


def _read_age(limits: AgeLimits, text: str) -> Claims:
    """An age or a range of ages. A range that straddles a limit says nothing about it."""
    text = unicodedata.normalize("NFKC", text).casefold()
    numbers = [float(n.replace(",", ".")) for n in re.findall(r"\d+(?:[.,]\d+)?", text)]
    if not numbers and parse_answer(text) is None:
        return {}
    if not 1 <= len(numbers) <= 2 or numbers != sorted(numbers) or numbers[-1] > 125:
        raise ValueError(text)
    low, high = numbers[0], numbers[-1]
    if re.search(r"more|over|\+|>", text) and not re.search(r"e\+", text):
        high = math.inf
    elif re.search(r"less|under|<|month", text):
        low = 0
    claims = {_MINOR: low < limits.adult_from}
    if (low >= limits.young_until + 1) == (high >= limits.young_until + 1):
        claims["young"] = high < limits.young_until + 1
    if (low >= limits.old_from) == (high >= limits.old_from):
        claims["old"] = low >= limits.old_from
    return claims


def _celeba_table(path: Path) -> Table | None:
    """CelebA's lists are separated by spaces, and have no heading for the file."""
    if zipfile.is_zipfile(path):
        return None
    text = read_text(path)
    is_attributes = re.match(r"\s*\d+\s*[\r\n]+[\w \t]+[\r\n]+\S+[ \t]+-?[01]\s", text)
    if not is_attributes and not re.match(r"\s*\d+\.(jpg|png)[ \t]+\d+\s", text):
        return None
    grid = [(n, cells) for n, line in enumerate(text.splitlines(), 1) if (cells := line.split())]
    if is_attributes:
        return Table(path, grid[1][0], ["file", *map(slug, grid[1][1])], grid[2:])
    return Table(path, 0, ["file", "subject"], grid)
