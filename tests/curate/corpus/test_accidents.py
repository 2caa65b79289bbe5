"""Ordinary accidents with files, in any order, against a plain model of what the user meant.

For a long run: ACCIDENT_RUNS=1000 pytest tests/curate/corpus/test_accidents.py
"""

import csv
import hashlib
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

import curate
from curate.common.names import source_id
from tests.support.faces import encoded, face, save
from tests.support.fake_finder import fake_finder

PHOTOS = (1, 3, 5, 7)
PLACES = ("inbox/photo.jpg", "inbox/b.jpg", "archive/a.jpg", "archive/b.jpg", "c.jpg")
OPEN, CLOSED = "CC0-1.0", "All rights reserved"
photos, places, picks = st.sampled_from(PHOTOS), st.sampled_from(PLACES), st.integers(0, 9)


@dataclass(frozen=True)
class File:
    photo: int
    small: bool = False
    stars: int = 0


@cache
def content(file):
    picture = face(file.photo).resize((150, 183)) if file.small else face(file.photo)
    return encoded(picture, comment=f"rating {file.stars}")


@dataclass
class Act:
    """What one step said of one photo. What came with a file leaves with its removal."""

    step: int
    photo: int
    topic: str
    value: object
    removed_by: set = field(default_factory=set)


class Accidents(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=Path.cwd())).resolve()
        self.workspace = curate.Workspace(self.folder / "workspace")
        # By path: what is on the disk, and what was there when it was last added.
        self.disk, self.added, self.removed_by = {}, {}, {}
        self.acts, self.undone, self.exports = [], set(), []
        self.met, self.forgotten, self.minors = set(), set(), set()

    def teardown(self):
        self.workspace.close()
        shutil.rmtree(self.folder)

    # What the user meant

    def records(self, photo=None):
        return {
            path: file
            for path, file in self.added.items()
            if photo in (None, file.photo) and self.removed_by.get(path, 0) in self.undone | {0}
        }

    def said(self, photo, topic, removed_too=False):
        return [
            act.value
            for act in self.acts
            if (act.photo, act.topic) == (photo, topic)
            and act.step not in self.undone
            and (removed_too or act.removed_by <= self.undone)
        ]

    def latest(self, photo, topic):
        return [None, *self.said(photo, topic)][-1]

    def is_in_use(self, photo):
        is_out = photo in self.minors or self.latest(photo, "decision") == "exclude"
        return bool(self.records(photo)) and not is_out

    def unchanged(self, photo):
        """Its own files, if none has changed since it was added."""
        own = {p: f for p, f in self.records(photo).items() if f.stars >= 0}
        return list(own) if all(self.disk.get(p) == file for p, file in own.items()) else []

    # What happens to files

    @initialize(first=st.lists(photos, min_size=3, max_size=3))
    def begin(self, first):
        for place, photo in zip(PLACES[::2], first, strict=True):
            self.write(place, photo, small=False)
            self.add(place)

    @rule(place=places, photo=photos, small=st.booleans())
    def write(self, place, photo, small):
        self.put(self.folder / place, File(photo, small))

    @rule(place=places)
    def save_again(self, place):
        if file := self.disk.get(self.folder / place):
            self.put(self.folder / place, File(file.photo, file.small, file.stars + 1))
            self.add(place)

    @rule(old=places, new=places)
    def move(self, old, new):
        if file := self.disk.pop(self.folder / old, None):
            (self.folder / old).unlink()
            self.put(self.folder / new, file)
            self.add(new)

    @rule(place=places, photo=photos)
    def overwrite(self, place, photo):
        self.write(place, photo, small=False)
        self.add(place)

    def put(self, path, file):
        self.disk[save(path, content(file))] = file

    # What the user does

    @rule(place=places)
    def add(self, place):
        if not (file := self.disk.get(path := self.folder / place)):
            return
        curate.add(self.workspace, path)
        before = self.added.pop(path, None)
        self.removed_by.pop(path, None)
        if file.photo in self.forgotten:
            return
        if before and before.photo in self.minors and file.photo not in self.met:
            self.minors.add(file.photo)  # It may be the child's photo, edited past recognition.
        self.met.add(file.photo)
        # It has moved from one of the paths that it has left.
        gone = {p for p, old in self.added.items() if old == file != self.disk.get(p)}
        listed = {Path(record.source) for record in curate.list_records(self.workspace)}
        assert len(gone & self.records().keys() - listed) == bool(gone & self.records().keys())
        self.added = {p: old for p, old in self.added.items() if p not in gone - listed}
        self.added[path] = file

    @rule(photo=photos, topic=st.sampled_from(["eyeglasses", "licence", "subject"]))
    def table(self, photo, topic):
        values = {"eyeglasses": ("yes", "no"), "licence": (OPEN, CLOSED), "subject": [f"s{photo}"]}
        value = next((v for v in values[topic] if v != self.latest(photo, topic)), None)
        if value and (paths := self.unchanged(photo)):
            self.note(self.add_table(paths, topic, value).step, photo, topic, value)

    @rule(photo=photos, really=st.sampled_from([False, False, True]))
    def age(self, photo, really):
        if really and (paths := self.unchanged(photo)):
            self.add_table(paths[:1], "age", 15)
            self.minors.add(photo)

    def add_table(self, paths, heading, value):
        text = "".join([f"file,{heading}", *(f"\n{path},{value}" for path in paths)])
        return curate.add(self.workspace, labels=save(self.folder / "t.csv", text.encode()))

    @rule(photo=photos, pick=picks, value=st.booleans())
    def label(self, photo, pick, value):
        if self.is_in_use(photo):
            step = curate.label(self.workspace, self.one_of(photo, pick), "old", value).step
            self.note(step, photo, "old", value)

    @rule(photo=photos, pick=picks)
    def exclude_or_keep(self, photo, pick):
        if self.is_in_use(photo):
            step = curate.exclude_faces(self.workspace, self.one_of(photo, pick)).step
            self.note(step, photo, "decision", "exclude")
        elif self.records(photo) and photo not in self.minors:
            step = curate.keep(
                self.workspace, [source_id(str(p)) for p in self.records(photo)]
            ).step
            self.note(step, photo, "decision", "keep")

    @rule(photo=photos)
    def remove(self, photo):
        if paths := list(self.records(photo)):
            step = curate.remove(self.workspace, paths).step
            for act in self.acts:
                is_standing = act.removed_by <= self.undone
                if act.photo == photo and act.topic not in ("old", "decision") and is_standing:
                    act.removed_by.add(step)
            self.removed_by |= dict.fromkeys(paths, step)
            self.note(step, photo, "removal", None)

    @rule(pick=picks)
    def undo(self, pick):
        if steps := sorted({act.step for act in self.acts} - self.undone, reverse=True):
            self.undone.add(curate.undo(self.workspace, steps[pick % len(steps)]).id)

    @rule(photo=photos, pick=picks, by_subject=st.booleans())
    def forget(self, photo, pick, by_subject):
        if photo in self.forgotten:
            return
        if by_subject and self.said(photo, "subject", removed_too=True):
            request = {"subjects": f"s{photo}"}
        elif paths := self.unchanged(photo):
            request = {"targets": paths[pick % len(paths)]}
        else:
            return
        erased = curate.forget(self.workspace, **request)
        for folder, held in self.exports:
            assert any(str(folder) in line for line in erased.left_behind) == (
                photo in held.values()
            )
        assert curate.forget(self.workspace, **request).left_behind == erased.left_behind
        self.forgotten.add(photo)
        self.added = {path: file for path, file in self.added.items() if file.photo != photo}

    @rule()
    def export(self):
        licensed = {p for p in PHOTOS if self.is_in_use(p) and self.may_be_published(p)}
        folder = self.folder / f"export-{len(self.exports)}-"
        try:
            curate.export(self.workspace, folder)
        except curate.CurateError:
            assert not licensed
            return
        ids = {hashlib.sha256(content(file)).hexdigest()[:16]: file.photo for file in ALL_FILES}
        with (folder / "manifest.csv").open(encoding="utf-8-sig") as manifest:
            held = {folder / row["file"]: ids[row["id"]] for row in csv.DictReader(manifest)}
        assert sorted(held.values()) == sorted(licensed)
        self.exports.append((folder, held))

    def may_be_published(self, photo):
        """A face that only its own export brings has the terms that the user last gave."""
        only_an_echo = all(file.stars < 0 for file in self.records(photo).values())
        return [None, *self.said(photo, "licence", removed_too=only_an_echo)][-1] == OPEN

    @rule(pick=picks)
    def add_an_export_again(self, pick):
        """An untouched manifest that comes back changes nothing."""
        if not self.exports:
            return
        folder, held = self.exports[pick % len(self.exports)]
        if all(self.records(p) and p not in self.minors for p in {*held.values()} - self.forgotten):
            curate.add(self.workspace, folder)
            for path, photo in held.items():
                if photo not in self.forgotten:
                    self.added[path] = File(photo, stars=-1)
                    self.removed_by.pop(path, None)

    def one_of(self, photo, pick):
        paths = list(self.records(photo))
        return source_id(str(paths[pick % len(paths)]))

    def note(self, step, photo, topic, value):
        self.acts.append(Act(step, photo, topic, value))

    # What must hold

    @invariant()
    def the_corpus_is_what_the_user_meant(self):
        found = {Path(record.source): record for record in curate.list_records(self.workspace)}
        assert found.keys() == self.records().keys()
        for photo in PHOTOS:
            own = [found[path] for path in self.records(photo)]
            kept = [record for record in own if record.status == "kept"]
            assert len(kept) == self.is_in_use(photo)
            assert all((r.status == "rejected") != self.is_in_use(photo) for r in own)
            for record in kept:
                assert record.labels["old"] == self.latest(photo, "old")
                glasses = {"yes": True, "no": False}.get(self.latest(photo, "eyeglasses"))
                # A file that `undo` put back may contradict a copy that came meanwhile.
                was_put_back = any(a.removed_by & self.undone for a in self.acts)
                if not (was_put_back and record.disputed):
                    assert record.labels["eyeglasses"] == glasses

    @invariant()
    def no_pixel_of_a_minor_or_of_someone_forgotten_is_stored(self):
        stored = {path.read_bytes() for path in self.workspace.originals.glob("*/*")}
        barred = self.minors | self.forgotten
        assert not any(content(file) in stored for file in ALL_FILES if file.photo in barred)
        assert all(
            content(file) in stored
            for file in self.records().values()
            if file.photo not in barred and file.stars >= 0
        )


STEPS = 30
ALL_FILES = [File(p, small, n) for p in PHOTOS for small in (False, True) for n in range(STEPS)]


def test_no_run_of_accidents_loses_or_leaks_anything():
    runs = int(os.environ.get("ACCIDENT_RUNS", 0))
    chosen = settings(
        max_examples=runs or 12,
        derandomize=not runs,
        stateful_step_count=STEPS,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # Shrinking a failure takes many minutes.
        report_multiple_bugs=False,
    )
    with fake_finder():
        run_state_machine_as_test(Accidents, settings=chosen)
