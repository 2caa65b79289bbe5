"""The templates of enrolled subjects, and the search among them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from periocular.finders import FORMAT_1_FINDER
from periocular.matchers.base import Matcher
from periocular.storage import load_state, save_state


@dataclass(frozen=True)
class Candidate:
    subject: str
    score: float


class Entry(NamedTuple):
    """One enrolled photo. `photo` is the file's hash, and `fingerprint` a perceptual one."""

    subject: str
    photo: str
    fingerprint: str
    eyes: int
    template: np.ndarray


@dataclass(frozen=True)
class Gallery:
    """The enrolled photos, as a list for each field of `Entry`. No pixels are kept.

    `model` and `finder` name what made the templates.
    `outdated` are subjects whose templates an earlier model
    made: those are dropped, and only the names remain until the subjects are enrolled again.
    """

    model: str
    subjects: list[str] = field(default_factory=list)
    photos: list[str] = field(default_factory=list)
    fingerprints: list[str] = field(default_factory=list)
    eyes: list[int] = field(default_factory=list)
    templates: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    outdated: list[str] = field(default_factory=list)
    finder: str = FORMAT_1_FINDER

    @classmethod
    def as_stored(cls, path: Path) -> "Gallery":
        return cls(**load_state(path)) if path.exists() else cls("")

    @classmethod
    def load(cls, path: Path, model: str) -> "Gallery":
        """The gallery as this model may use it."""
        stored = cls.as_stored(path)
        if stored.model == model:
            return stored
        return cls(model, outdated=sorted({*stored.subjects, *stored.outdated}))

    def save(self, path: Path) -> None:
        save_state(path, {name: getattr(self, name) for name in self.__dataclass_fields__})

    def adding(self, entries: Sequence[Entry]) -> "Gallery":
        """A photo that is enrolled again replaces its old template."""
        new = {entry.photo for entry in entries}
        kept = self._keeping([photo not in new for photo in self.photos])
        subjects, photos, fingerprints, eyes, templates = map(list, zip(*entries, strict=True))
        return Gallery(
            self.model,
            kept.subjects + subjects,
            kept.photos + photos,
            kept.fingerprints + fingerprints,
            kept.eyes + eyes,
            np.vstack([kept.templates, *templates]) if kept.subjects else np.array(templates),
            sorted(set(self.outdated) - set(subjects)),
            self.finder,
        )

    def without(self, subjects: Collection[str] = (), photos: Collection[str] = ()) -> "Gallery":
        rows = zip(self.subjects, self.photos, strict=True)
        kept = self._keeping([s not in subjects and p not in photos for s, p in rows])
        kept.outdated[:] = [name for name in self.outdated if name not in subjects]
        return kept

    def scores(self, matcher: Matcher, templates: np.ndarray) -> np.ndarray:
        """(templates, subjects): the score with each subject's best photo, or NaN."""
        order, starts = self._grouped
        return np.fmax.reduceat(
            matcher.compare(templates, self.templates)[:, order], starts, axis=1
        )

    def ranked(self, scores: np.ndarray, top: int) -> list[Candidate]:
        """The best subjects by one row of `scores`."""
        names, leaders = self._people[0], np.argsort(-scores, kind="stable")[:top]
        return [
            Candidate(str(names[i]), float(scores[i])) for i in leaders if np.isfinite(scores[i])
        ]

    def sample(self, most: int, most_each: int) -> tuple[np.ndarray, np.ndarray]:
        """Some templates and their subjects' numbers, from as many subjects as fit."""
        names, members = self._people
        chosen = np.unique(np.linspace(0, len(names) - 1, min(most, len(names))).astype(int))
        each = max(1, min(most_each, most // len(chosen)))
        rows = np.concatenate([np.flatnonzero(members == subject)[:each] for subject in chosen])
        return self.templates[rows], members[rows]

    @cached_property
    def photos_by_subject(self) -> np.ndarray:
        return np.bincount(self._people[1])

    @cached_property
    def _people(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.subjects, return_inverse=True)

    @cached_property
    def _grouped(self) -> tuple[np.ndarray, np.ndarray]:
        """The photos in the order of their subjects, and where each subject's begin."""
        sizes = self.photos_by_subject
        return np.argsort(self._people[1], kind="stable"), np.cumsum(sizes) - sizes

    def _keeping(self, rows: list[bool]) -> "Gallery":
        return Gallery(
            self.model,
            list(compress(self.subjects, rows)),
            list(compress(self.photos, rows)),
            list(compress(self.fingerprints, rows)),
            list(compress(self.eyes, rows)),
            self.templates[np.array(rows, bool)],
            list(self.outdated),
            self.finder,
        )
