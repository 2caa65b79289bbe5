"""Labels in the names of files, such as UTKFace's `34_1_0_20170101120000003.jpg`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from data_manifests.errors import CurateError

_FIELD = re.compile(r"\{([^{}]*)\}")
_MAX_FIELDS = 10
# Three of its 23,708 names lack the race.
_UTKFACE = re.compile(r"(\d{1,3})_([013]?)_(?:([0-4])_)?20\d{13,15}(?:\.?jpg\.chip)?")
# Its race 4 also takes in Middle Eastern, which gives the same labels.
_UTKFACE_CODES = {
    "gender": {"0": "male", "1": "female"},
    "race": {"0": "white", "1": "black", "2": "asian", "3": "indian", "4": "latino_hispanic"},
}
# Each set, its pattern, and a name of it whose first group is the age.
_KNOWN = (
    ("UTKFace", "{age}_{gender}_{race}_{}", _UTKFACE),
    ("AgeDB", "{#}_{subject}_{age}_{gender}", re.compile(r"\d+_[^\d_]+_(\d{1,3})_[mf]")),
)


class NamePattern:
    """`{ROLE}` is a part that is read, `{}` one that is not, and `{#}` a number that is not.

    It matches a file's name less its last extension. Each `/` takes in one more of its folders.
    """

    def __init__(self, text: str) -> None:
        self.text, parts = text, _FIELD.split(text)
        fields, between = parts[1::2], parts[::2]
        self.fields = [field for field in fields if field not in ("", "#")]
        if not self.fields or len(fields) > _MAX_FIELDS or re.search("[{}]", "".join(between)):
            raise CurateError(
                f"{text!r} is no pattern of names. Write one to {_MAX_FIELDS} parts in braces, "
                "such as '{age}_{gender}_{}_{}'."
            )
        self.depth = "".join(between).count("/") + 1
        # Only a subject's name, and what is not read, may hold the separators.
        separators = re.escape("".join(c for c in "".join(between) if not c.isalnum()))
        forms = {"": "[^/]*?", "#": r"\d+", "subject": "([^/]+?)"}
        shortest = re.escape(between[0]) + "".join(
            forms.get(field.partition(":")[0], f"([^/{separators}]*?)") + re.escape(after)
            for field, after in zip(fields, between[1:], strict=True)
        )
        longest = re.sub(r"(?<=\][*+])\?", "", shortest)
        self._readings = [re.compile(form, re.IGNORECASE) for form in (shortest, longest)]

    def values(self, path: Path) -> list[str] | None:
        """What the name gives for each of `fields`, or None if it does not fit."""
        name = "/".join([*path.parts[-self.depth : -1], path.stem])
        first, last = (reading.fullmatch(name) for reading in self._readings)
        if not (first and last):
            return None
        if first.groups() != last.groups():
            raise CurateError(
                f"{name!r} fits {self.text!r} in two ways: as {', '.join(first.groups())} and as "
                f"{', '.join(last.groups())}. Write {{}} for each part, or {{#}} for a number."
            )
        codes = _UTKFACE_CODES if _UTKFACE.fullmatch(path.stem) else {}
        pairs = zip(self.fields, first.groups(), strict=True)
        return [codes.get(field, {}).get(value, value) for field, value in pairs]


@dataclass(frozen=True)
class KnownNames:
    """The files that are named as in a public set, each with the age that its name would give."""

    dataset: str
    pattern: str
    ages: dict[Path, int]


def known_names(photos: Iterable[Path]) -> Iterator[KnownNames]:
    stems = {photo: photo.stem for photo in photos}
    for dataset, pattern, form in _KNOWN:
        if ages := {p: int(fit[1]) for p, stem in stems.items() if (fit := form.fullmatch(stem))}:
            yield KnownNames(dataset, pattern, ages)
