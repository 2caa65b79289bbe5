"""Finding what a request to be forgotten is about."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from curate.archives import read_file
from curate.classifiers.runs import kept_runs, learnt_from
from curate.common.formatting import count
from curate.common.names import (
    absolute,
    digest,
    is_url,
    listed,
    name_text,
    path_text,
    source_id,
    subject_key,
    subject_name,
)
from curate.common.urls import identity, spellings
from curate.corpus.copies import copies_of_file
from curate.corpus.forgotten import Forgotten, creator_mark, subject_marks, trace
from curate.corpus.targets import SHORTEST_ID, changed_since, find_record, is_still_there
from curate.db import Row
from curate.duplicates.fingerprint import same_picture, words
from curate.duplicates.hash_check import eye_hash
from curate.erasure.delete import Erased, erase
from curate.erasure.lookalikes import (
    known_creators,
    known_subjects,
    maybe_missed,
    similar_creators,
    similar_subjects,
)
from curate.erasure.traces import Erasure, matched_photos, matcher_sources
from curate.recognition.consent import stored_gallery
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError


def forget(
    workspace: Workspace,
    targets: str | Path | Iterable[str | Path] = (),
    *,
    creators: str | Iterable[str] = (),
    subjects: str | int | Iterable[str | int] = (),
    dry_run: bool = False,
) -> Erased:
    """Erase pictures, all of a creator's pictures, or a subject, for good.

    Copies go too, and hashes remain that keep them out. The user's own files are not touched.
    If any one name matches nothing, nothing is erased. To ask again is safe: it completes an
    interrupted erasure, and lists the same exports.

    Parameters
    ----------
    workspace : Workspace
    targets : str, Path or an iterable of them
        Record ids, URLs, or files that are any copy of a picture.
    creators, subjects : str or an iterable of str
        A whole number stands for its digits.
    dry_run : bool
        Report what would be erased, and erase nothing.

    Returns
    -------
    Erased

    Examples
    --------
    >>> erased = curate.forget(workspace, subjects=["s101"])
    >>> erased.stale, erased.left_behind
    (['matcher'], [])
    """
    workspace.require_workspace()
    requests = [
        *((_Search.target, str(target)) for target in listed(targets)),
        *((_Search.creator, name_text(name)) for name in listed(creators)),
        *((_Search.subject, subject_name(name)) for name in listed(subjects)),
    ]
    if not requests or not all(text.strip() for _, text in requests):
        raise CurateError("Name what to forget: an id, a URL, a file, a creator or a subject.")
    with workspace.writing(), workspace.reviewing():
        search = _Search(workspace)
        for find, text in requests:
            if not find(search, text):
                like = similar_creators if find is _Search.creator else similar_subjects
                similar = like(workspace, {text})
                hint = f"Did you mean {' or '.join(map(repr, similar))}?" if similar else ""
                if find is _Search.subject and (near := maybe_missed(workspace, {text}, set())):
                    hint += (
                        f" A folder of that name holds {count(len(near), 'photo')} with no "
                        f"subject, such as {near[0]}. Name the files to erase them."
                    )
                raise CurateError(
                    f"Nothing in the workspace matches {path_text(text)!r}, so nothing was erased. "
                    + (hint.strip() or "See `curate list` or `curate gallery list`.")
                )
        return erase(workspace, search.erasure, dry_run=dry_run)


class _Search:
    """Each method adds to `erasure`, and says whether the name is known or already forgotten."""

    def __init__(self, workspace: Workspace) -> None:
        self.erasure = Erasure()
        self._workspace, self._db = workspace, workspace.db
        self._forgotten = Forgotten(self._db)

    def target(self, text: str) -> bool:
        if is_url(text):
            return self._url(text.strip())
        path = absolute(text)
        if path.is_dir():
            raise CurateError(f"{path_text(path)} is a folder. Name its files, or its subject.")
        if self._db.sightings.ids_under(path_text(path) + os.sep) and path.is_file():
            raise CurateError(f"{path_text(path)} is an archive. Name its files as `list` does.")
        if (known := self._file(path)) is not None:
            return known
        if re.fullmatch(r"[0-9a-fA-F]+", text.strip()) and not path.exists():
            return self._id(text.strip().lower())
        name = path_text(path)
        return self._take(self._at(source_id(name))) or self._was_erased(digest(name))

    def creator(self, name: str) -> bool:
        mark = creator_mark(name)
        spelt = {by for by in known_creators(self._workspace) if creator_mark(by) == mark}
        self._take(self._db.erasing.sightings("creator", spelt))
        self.erasure.urls |= {hit["source"] for hit in self._hits if hit["creator"] in spelt}
        self._take(self._db.erasing.named_after_forgetting([mark]))
        self.erasure.creators.add(name)
        self.erasure.names.add(mark)
        return bool(spelt) or mark in self._forgotten.sources

    def subject(self, name: str) -> bool:
        """Another letter case will do, where it fits one subject alone."""
        known = known_subjects(self._workspace)
        is_itself = name in known or digest(name) in self._forgotten.subjects
        alike = [other for other in known if subject_key(other) == subject_key(name)]
        self.erasure.subjects |= {name, *(alike if len(alike) == 1 and not is_itself else ())}
        self.erasure.names |= set(map(digest, self.erasure.subjects))
        self._take(self._db.erasing.named_after_forgetting(subject_marks(name)))
        stated = (said.subject for said in self._db.statements.of_subjects())
        is_elsewhere = trace(name) in self._traces or subject_key(name) in stated
        return is_itself or len(alike) == 1 or is_elsewhere

    def _id(self, start: str) -> bool:
        is_gone = len(start) >= SHORTEST_ID and not self._db.sightings.ids_starting(start, 1)
        if is_gone and self._was_erased(bytes.fromhex(start[: len(start) // 2 * 2])):
            return True
        record = find_record(self._workspace, start)
        return self._take(self._at(record))

    def _url(self, url: str) -> bool:
        """A host may serve one picture under several URLs."""
        known = {*self._db.erasing.names("source"), *(hit["source"] for hit in self._hits)}
        urls = {name for name in known if is_url(name) and identity(name) == identity(url)}
        urls |= {hit["source"] for hit in self._hits if hit["landing_page"] == url}
        is_a_page = self._take(self._db.erasing.sightings("landing_page", [url]))
        self._take([row for name in urls for row in self._at(source_id(name))])
        self.erasure.urls |= urls
        marks = set(map(digest, spellings(url)))
        self.erasure.names |= marks
        is_barred = not self._forgotten.sources.isdisjoint(marks)
        return bool(urls) or is_a_page or is_barred or any(map(self._db.erasing.noted, marks))

    def _file(self, path: Path) -> bool | None:
        """Whoever asks to be forgotten may send any copy. None if the file is no picture."""
        try:
            data = read_file(path)
            images, likeness = copies_of_file(self._workspace, data)
        except UnreadableImageError:
            return None
        content, pictures = hashlib.sha256(data).hexdigest(), set()
        is_enrolled = False
        if likeness:
            pictures.add(likeness.fingerprint)
            self.erasure.eyes.add(eye_hash(likeness.crop))
            enrolled = words(bytes.fromhex("".join(stored_gallery(self._workspace).fingerprints)))
            is_enrolled = bool(same_picture(words(likeness.fingerprint)[0], enrolled).any())
        if record := self._db.sightings.get(source_id(path_text(path))):
            if not is_still_there(self._workspace, record, images):
                raise changed_since(record)
            self._take([record])
        self.erasure.images |= images
        self.erasure.contents.add(content)
        self.erasure.pictures |= pictures
        self.erasure.names.add(bytes.fromhex(content))
        return bool(
            (images or record or is_enrolled)
            or trace(content) in self._traces
            or self._forgotten.holds(content)
            or self._workspace.original(content).exists()
            or any(learnt_from(run, {content}, pictures) for run in kept_runs(self._workspace))
        )

    def _at(self, record_id: str) -> list[Row]:
        """The last that was seen at a place and, if that was no picture, the photo before it.

        An earlier photo that has a record elsewhere no longer goes by this name.
        """
        rows = [
            r for r in self._db.erasing.sightings("id", [record_id]) if r["state"] != "expected"
        ]
        photos = [row for row in rows if row["image_id"]][-1:]
        return rows[-1:] + [row for row in photos if row["record"] == row["number"]]

    def _take(self, sightings: list[Row]) -> bool:
        self.erasure.sightings |= {row["number"] for row in sightings}
        return bool(sightings)

    def _was_erased(self, name: bytes) -> bool:
        self.erasure.names.add(name)
        return bool(self._db.erasing.noted(name))

    @cached_property
    def _hits(self) -> list[Row]:
        return self._db.erasing.hits()

    @cached_property
    def _traces(self) -> set[str]:
        photos = (sha256 for _, sha256 in matched_photos(self._workspace))
        return {*map(trace, photos), *matcher_sources(self._workspace)["traces"]}
