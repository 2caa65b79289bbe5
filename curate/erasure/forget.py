"""Finding what a request to be forgotten is about."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from curate.classifiers.removal import is_in_runs
from curate.common.formatting import count
from curate.common.names import absolute, digest, is_url, listed, name_text, path_text, subject_name
from curate.common.urls import identity, spellings
from curate.corpus.blocklist import Forgotten, creator_mark, trace
from curate.corpus.copies import CopySearch, Likeness
from curate.corpus.targets import find_record
from curate.duplicates.fingerprint import same_picture, words
from curate.duplicates.hash_check import eye_hash
from curate.erasure.delete import (
    Erased,
    Erasure,
    erase,
    maybe_missed,
    similar_creators,
    similar_subjects,
    stored_gallery,
)
from curate.erasure.traces import matcher_sources
from curate.evaluation.run_folder import listed_photos
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.finders import finder_named
from periocular.image import Picture, UnreadableImageError, read_file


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
    If any one name matches nothing, nothing is erased.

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
        gallery = stored_gallery(workspace)
        self._enrolled = words(bytes.fromhex("".join(gallery.fingerprints)))
        runs = [text for entry in listed_photos(workspace) for text in entry[2:]]
        self._traces = {
            *map(trace, [*gallery.subjects, *gallery.outdated, *gallery.photos, *runs]),
            *matcher_sources(workspace)["traces"],
        }

    def target(self, text: str) -> bool:
        if is_url(text):
            return self._url(text.strip())
        path = absolute(text)
        if path.is_dir():
            raise CurateError(f"{path_text(path)} is a folder. Name its files, or its subject.")
        if path.is_file():
            return self._named(path_text(path)) | self._file(path)
        if re.fullmatch(r"[0-9a-fA-F]+", text.strip()):
            (record,) = self._db.records.of([find_record(self._workspace, text)])
            self.erasure.sources.add(record["source"])
            return True
        return self._named(path_text(path))

    def creator(self, name: str) -> bool:
        mark = creator_mark(name)
        found = {source for source, by in self._db.erasing.creators() if creator_mark(by) == mark}
        self.erasure.sources |= found
        self.erasure.creators.add(name)
        return bool(found) or mark in self._forgotten.sources

    def subject(self, name: str) -> bool:
        self.erasure.subjects.add(name)
        is_elsewhere = trace(name) in self._traces or digest(name) in self._forgotten.subjects
        return is_elsewhere or name in self._db.erasing.subjects()

    def _url(self, url: str) -> bool:
        """A host may serve one picture under several URLs."""
        known = (source for source, _ in self._db.erasing.creators() if is_url(source))
        found = [self._named(s) for s in {url, *(s for s in known if identity(s) == identity(url))}]
        return any(found) or not self._forgotten.sources.isdisjoint(map(digest, spellings(url)))

    def _named(self, name: str) -> bool:
        found = self._db.erasing.named(name)
        self.erasure.sources |= found
        return bool(found)

    def _file(self, path: Path) -> bool:
        """Someone who asks to be forgotten may send any copy of the picture."""
        try:
            data = read_file(path)
            picture = Picture(data)
        except UnreadableImageError:
            return False
        content, pictures = hashlib.sha256(data).hexdigest(), set()
        self.erasure.contents.add(content)
        if face := finder_named(self._workspace.finder).find(picture):
            likeness = Likeness.of(picture, face.eyes)
            copies, pictures = CopySearch(self._workspace).of(likeness), {likeness.fingerprint}
            self.erasure.images.update(copies)
            self.erasure.pictures |= pictures
            self.erasure.eyes.add(eye_hash(likeness.crop))
            if copies or same_picture(words(likeness.fingerprint)[0], self._enrolled).any():
                return True
        return (
            bool(self._db.images.id_of(content))
            or trace(content) in self._traces
            or self._forgotten.holds(content)
            or is_in_runs(self._workspace, content, pictures)
        )
