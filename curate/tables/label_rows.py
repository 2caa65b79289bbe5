"""What a label table says, once it is read."""

from dataclasses import dataclass, field
from pathlib import Path

from curate.common.names import path_text
from curate.common.sources import Provenance
from curate.tables.ages import NO_DATES, Dates
from curate.tables.manifests import Listing
from curate.tables.roles import Column

Claims = dict[str, bool]


@dataclass(frozen=True)
class Problem:
    table: str
    line: int
    message: str


@dataclass(frozen=True, slots=True)
class Row:
    """`name` is the row's file or URL, as written. In a table of subjects, it is the subject.

    `is_minor` is True if the row's age may be under 18 or cannot be read, False if it is clearly
    an adult's, and None if the row gives none. `age` is the cell that decided it, as written.
    With `age_unclear`, nothing that could be read says that this is a minor.
    """

    line: int
    name: str
    claims: Claims
    provenance: Provenance
    is_minor: bool | None
    sha256: str | None
    listing: Listing | None = None
    age: str | None = None
    url: str | None = None
    caption: str | None = None
    tags: tuple[str, ...] = ()
    born: str | None = None
    dates: Dates = NO_DATES
    age_unclear: bool = False


@dataclass
class LabelTable:
    """`of_subjects` has, for each sheet, the rows that name a subject and no photo."""

    path: Path
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    of_subjects: list["LabelTable"] = field(default_factory=list)
    # Named only if it is not the sheet of the photos.
    sheet: str = ""
    columns: list[Column] = field(default_factory=list)
    # Those that it has a column for, so that an empty cell takes an earlier label back.
    attributes: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return path_text(self.path) + (f", sheet {self.sheet!r}" if self.sheet else "")

    def report(self, line: int, message: str) -> None:
        self.problems.append(Problem(self.name, line, message))

    def part(self, sheet: str = "") -> "LabelTable":
        """An empty table that reports its problems to this one."""
        return LabelTable(self.path, problems=self.problems, sheet=sheet)
