"""Finding what a request to be forgotten is about."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from curate.common.names import absolute, digest, is_url, path_text, subject_name
from curate.corpus.blocklist import Forgotten, creator_mark, same_picture, trace
from curate.corpus.copies import Likeness, Lookalikes
from curate.corpus.records import find_record
from curate.duplicates.fingerprint import words
from curate.erasure.delete import Erased, Erasure, erase
from curate.evaluation.run_folder import listed_photos
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.finders import finder_named
from periocular.gallery import Gallery
from periocular.image import Picture, UnreadableImageError, read_file
from periocular.storage import load_state


def forget(
    workspace: Workspace,
    targets: Iterable[str | Path] = (),
    *,
    creators: Iterable[str] = (),
    subjects: Iterable[str] = (),
    dry_run: bool = False,
) -> Erased:
    """Erase records (by id, URL or file), all of a creator's pictures, or a subject.

    Copies go too, and hashes remain that keep them out. The user's own files are not touched.
    If any one name matches nothing, nothing is erased.
    """
    if not workspace.database.exists():
        raise CurateError(f"There is no workspace at {workspace.root}. Name it with --workspace.")
    requests = [
        *((_Finder.target, str(target)) for target in targets),
        *((_Finder.creator, name) for name in creators),
        *((_Finder.subject, subject_name(name)) for name in subjects),
    ]
    if not requests or not all(text.strip() for _, text in requests):
        raise CurateError("Name what to forget: an id, a URL, a file, --creator or --subject.")
    with workspace.writing():
        finder = _Finder(workspace)
        for find, text in requests:
            if not find(finder, text):
                raise CurateError(
                    f"Nothing in the workspace matches {path_text(text)!r}, so nothing was erased. "
                    "See `curate list --json` or `curate gallery list`."
                )
        return erase(workspace, finder.erasure, dry_run=dry_run)


class _Finder:
    """Each method adds to `erasure`, and says whether the name is known or already forgotten."""

    def __init__(self, workspace: Workspace) -> None:
        self.erasure = Erasure()
        self._workspace, self._db = workspace, workspace.db
        self._forgotten = Forgotten(self._db)
        gallery = Gallery.as_stored(workspace.gallery_file)
        self._enrolled = words(bytes.fromhex("".join(gallery.fingerprints)))
        runs = [text for entry in listed_photos(workspace) for text in entry[2:]]
        self._traces = set(
            map(trace, [*gallery.subjects, *gallery.outdated, *gallery.photos, *runs])
        )
        if workspace.matcher_file.exists():
            self._traces.update(load_state(workspace.matcher_file)["learnt_from"]["traces"])

    def target(self, text: str) -> bool:
        if is_url(text):
            return self._url(text.strip())
        path = absolute(text)
        if path.is_dir():
            raise CurateError(f"{path_text(path)} is a folder. Name its files, or use --subject.")
        if path.is_file():
            return self._sources("source = ?", path_text(path)) | self._file(path)
        if re.fullmatch(r"[0-9a-fA-F]+", text.strip()):
            return self._sources("id = ?", find_record(self._workspace, text))
        return self._sources("source = ?", path_text(path))

    def creator(self, name: str) -> bool:
        mark = creator_mark(name)
        rows = self._db.execute(
            """
            SELECT source, creator FROM sources
            UNION SELECT json_extract(result, '$.url'), json_extract(result, '$.creator') FROM hits
            """
        )
        found = {source for source, creator in rows if creator_mark(creator) == mark}
        self.erasure.sources |= found
        self.erasure.creators.add(name)
        return bool(found) or mark in self._forgotten.sources

    def subject(self, name: str) -> bool:
        self.erasure.subjects.add(name)
        known = trace(name) in self._traces or digest(name) in self._forgotten.subjects
        former = self._db.execute(
            "SELECT 1 FROM former_contents WHERE subject = ?", (name,)
        ).fetchall()
        return self._sources("subject = ?", name) or known or bool(former)

    def _url(self, url: str) -> bool:
        hits = self._db.execute(
            """
            SELECT json_extract(result, '$.url') AS url FROM hits
            WHERE ? IN (url, json_extract(result, '$.landing_page'))
            """,
            (url,),
        ).fetchall()
        self.erasure.sources |= {row[0] for row in hits}
        known = bool(hits) or digest(url) in self._forgotten.sources
        return self._sources("? IN (source, landing_page)", url) or known

    def _file(self, path: Path) -> bool:
        """Someone who asks to be forgotten may send any copy of the picture."""
        try:
            data = read_file(path)
            picture = Picture(data)
        except UnreadableImageError:
            return False
        content, copies = hashlib.sha256(data), []
        self.erasure.contents.add(content.hexdigest())
        if face := finder_named(self._workspace.finder).find(picture):
            likeness = Likeness.of(picture, face.eyes)
            copies = Lookalikes(self._workspace).of(likeness)
            self.erasure.images.update(copies)
            self.erasure.pictures.add(likeness.fingerprint)
            if same_picture(words(likeness.fingerprint)[0], self._enrolled).any():
                return True
        stored = self._db.execute("SELECT 1 FROM images WHERE sha256 = ?", (content.hexdigest(),))
        elsewhere = (
            trace(content.hexdigest()) in self._traces
            or content.digest() in self._forgotten.contents
        )
        return bool(copies or stored.fetchone() or elsewhere)

    def _sources(self, condition: str, value: str) -> bool:
        rows = self._db.execute(
            f"SELECT source FROM sources WHERE {condition}", (value,)
        ).fetchall()
        self.erasure.sources |= {row[0] for row in rows}
        return bool(rows)
