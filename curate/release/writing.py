"""Writing an export: its pictures first, and then the files that describe them."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

from curate.common.names import path_text
from curate.db.bars import Mark
from curate.release.croissant import About
from curate.release.description import Description, append
from curate.release.folder import drafting
from curate.release.items import Choice, Item, still_allowed
from curate.release.pictures import each_jpeg
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_HASH_BYTES = 32


def write_export(
    workspace: Workspace,
    target: Path,
    chosen: list[Choice],
    read: Callable[[list[Choice]], Iterator[list[Item]]],
    attributes: list[str],
    about: About,
) -> tuple[list[Choice], str]:
    """Returns the faces that were written, and their fingerprint. `read` gives their items."""
    with drafting(workspace, target, private=about.private) as draft:
        hashes = _write_pictures(workspace, draft, chosen)
        # A face may be taken out of use meanwhile, and then the rest are described again.
        while chosen:
            description = Description(workspace, draft, attributes, about)
            fingerprint = description.write(chosen, read(chosen), _files(chosen, hashes))
            with workspace.db.transaction():
                allowed = still_allowed(workspace, chosen, private=about.private)
                if len(allowed) == len(chosen):
                    names = (name for face in chosen for name in (face.id, face.sha256))
                    workspace.db.exports.add(path_text(target), names)
                    return chosen, fingerprint
            description.delete()
            for face in set(chosen) - set(allowed):
                for file in face.files.values():
                    (draft / file).unlink()
            chosen = allowed
        raise CurateError("Every face was taken out of use meanwhile. Nothing was exported.")


def _write_pictures(workspace: Workspace, draft: Path, chosen: list[Choice]) -> dict[int, bytes]:
    """Returns the hashes of each face's pictures, joined."""
    shown, hashes = [face for face in chosen if face.shard is not None], {}
    for jpegs, face in zip(each_jpeg(workspace, shown), shown, strict=True):
        for kind, file in face.files.items():
            append(draft / file, jpegs[kind])
        hashes[face.kept_id] = b"".join(hashlib.sha256(jpegs[k]).digest() for k in face.files)
    # So that the matchers refuse these crops, as they do the crawled files.
    from_web = [face for face in shown if face.from_web]
    workspace.db.bars.mark(Mark.EXPORTED, (hashed for _, hashed in _files(from_web, hashes)))
    return hashes


def _files(faces: list[Choice], hashes: dict[int, bytes]) -> Iterator[tuple[str, bytes]]:
    """Each picture's path and hash."""
    for face in faces:
        for place, file in enumerate(face.files.values()):
            yield file, hashes[face.kept_id][place * _HASH_BYTES :][:_HASH_BYTES]
