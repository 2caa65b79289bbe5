"""What an inspection finds."""

from dataclasses import dataclass, field

from curate.common.formatting import count
from curate.tables.label_rows import Problem


@dataclass(frozen=True)
class Leak:
    """One photograph or one subject in several splits.

    `kind` is "copies" or "subject". `splits` gives the split of each of `sources`, and a file that
    is listed in two splits is there twice.
    """

    kind: str
    sources: list[str]
    splits: list[str]
    subject: str | None = None


@dataclass(frozen=True)
class Conflict:
    """Copies of one photograph, with the `values` that they have of an attribute or "subject"."""

    attribute: str
    sources: list[str]
    values: list[bool | str]


@dataclass(frozen=True)
class LabelError:
    """A `label`, and the `score` against it from a model that did not see the face."""

    source: str
    attribute: str
    label: bool
    score: float


@dataclass(frozen=True)
class Unusable:
    """`status` is "held", "rejected" or "failed"."""

    source: str
    status: str
    reason: str


@dataclass(frozen=True)
class Tally:
    yes: int
    no: int
    unknown: int

    @property
    def share(self) -> float | None:
        """Of yes, among the known labels."""
        return self.yes / (self.yes + self.no) if self.yes + self.no else None


@dataclass(frozen=True)
class Balance:
    """One attribute's labels. It is `uneven` if the splits differ by much, and not by chance."""

    all: Tally
    by_split: dict[str, Tally]
    by_group: dict[str, Tally]
    uneven: bool


@dataclass(frozen=True)
class Proxy:
    """Two labels so closely tied that a model of one can score well by learning the other.

    `attribute` is yes on the share `among_yes` of the files on which `other` is yes, and on
    `among_no` of those on which it is no.
    """

    attribute: str
    other: str
    correlation: float
    among_yes: float
    among_no: float


@dataclass(frozen=True)
class Inspection:
    """The findings, and the `page` and `tables` that hold them.

    Attributes
    ----------
    sources, splits, subjects
        The number of files, of files in each split, and of subjects.
    splits_from
        "tables", "table names", "folders" or "workspace"; None if no split is known.
    copies
        The files of each photograph that is there more than once, in whichever splits.
    label_errors, checked, unchecked
        Each attribute's worst come first. By attribute, how many faces' labels were checked, or why
        none was.
    problems, hints, skipped
        As `add` gives them.
    """

    sources: int
    splits: dict[str, int]
    splits_from: str | None
    subjects: int
    leaks: list[Leak]
    copies: list[list[str]]
    conflicts: list[Conflict]
    label_errors: list[LabelError]
    checked: dict[str, int]
    unchecked: dict[str, str]
    unusable: list[Unusable]
    balance: dict[str, Balance]
    proxies: list[Proxy]
    problems: tuple[Problem, ...] = ()
    hints: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    page: str = ""
    tables: list[str] = field(default_factory=list)

    def verdict(self) -> dict[str, tuple[bool, str]]:
        """By topic, whether there is something to mend, and what was found."""
        held = sum(entry.status == "held" for entry in self.unusable)
        unusable = f"{count(len(self.unusable) - held, 'file')}, and {held:,} held for a look."
        spare = sum(len(sources) - 1 for sources in self.copies)
        repeated = f"{count(spare, 'extra file')}, repeating {count(len(self.copies), 'photo')}."
        first = {source: sources[0] for sources in self.copies for source in sources}
        disagreeing = len({first.get(own.sources[0], own.sources[0]) for own in self.conflicts})
        conflicts = f"{count(disagreeing, 'photo')} whose copies differ in a label or subject."
        return {
            "Leaks": (bool(self.leaks), self._of_leaks()),
            "Copies": (bool(spare), repeated if spare else "None."),
            "Conflicts": (bool(disagreeing), conflicts if disagreeing else "None."),
            "Likely wrong labels": (bool(self.label_errors), self._of_labels()),
            "Unusable": (bool(self.unusable), unusable if self.unusable else "None."),
            "Balance": (bool(self.proxies or self._uneven()), self._of_balance()),
        }

    def _of_leaks(self) -> str:
        if len(self.splits) < 2:
            return "Not checked: that takes a split column, or folders such as train and test."
        photos = sum(leak.kind == "copies" for leak in self.leaks)
        if not self.subjects:
            found = f"{count(photos, 'photo')} in more than one split." if photos else "None."
            return f"{found} No subject is named, so only copies were sought."
        both = f"{count(photos, 'photo')} and {count(len(self.leaks) - photos, 'subject')}"
        return f"{both} in more than one split." if self.leaks else "None."

    def _of_labels(self) -> str:
        if not self.checked:
            return f"Not checked{'' if self.unchecked else ': there are no labels'}."
        names = [error.attribute for error in self.label_errors]
        each = ", ".join(f"{name} {names.count(name):,}" for name in dict.fromkeys(names))
        return f"{len(names):,} of {sum(self.checked.values()):,}" + (f": {each}." if each else ".")

    def _of_balance(self) -> str:
        parts = [f"{name} differs between the splits" for name in self._uneven()]
        parts += (
            f"{p.attribute} can stand in for {'not ' * (p.correlation < 0)}{p.other}"
            for p in self.proxies
        )
        more = f"; and {len(parts) - 3} more" * (len(parts) > 3)
        if parts:
            return f"{'; '.join(parts[:3])}{more}."
        return "Nothing stands out." if self.balance else "Not checked: there are no labels."

    def _uneven(self) -> list[str]:
        return [name for name, balance in self.balance.items() if balance.uneven]
