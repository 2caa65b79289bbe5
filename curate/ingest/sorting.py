"""What the user's own sorting of photos says: `--attribute`, and class or subject folders."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from curate.common.names import path_text, subject_name
from curate.common.sources import Source
from data_manifests.attributes import Catalogue, words_of
from data_manifests.errors import CurateError

BY_FOLDER = ("attribute", "subject")
_YES, _NO = ("yes", "y", "true", "1", "positive"), ("no", "n", "false", "0", "negative")
_NEGATIONS = ("no", "not", "non", "without")


def attribute_claim(
    catalogue: Catalogue, text: str, *, crawled: bool
) -> dict[tuple[str, str], dict[str, bool]]:
    """The claim that `NAME`, `NAME=yes` or `NAME=no` makes of every photo.

    Files that the user sorted count as a table does. A list of URLs is usually what a search gave.
    """
    written, equals, answer = text.partition("=")
    name, answer = catalogue.resolve(written), answer.strip().lower() if equals else "yes"
    if answer not in _YES + _NO:
        raise CurateError(f"Write {name}=yes or {name}=no, not {text!r}.")
    witness = f"--attribute {name}"
    if crawled:
        return {("keyword", witness): {name: answer in _YES}}
    # Format 1 stored this claim as a keyword's. The empty one replaces that.
    return {("table", witness): {name: answer in _YES}, ("keyword", witness): {}}


def by_folder(
    catalogue: Catalogue, kind: str, sources: Mapping[Path, Source], roots: list[Path]
) -> dict[Path, Source]:
    """The sources, each with the labels or subject that its folders under a root give it."""
    if kind not in BY_FOLDER:
        raise CurateError(f"Folders can stand for an attribute or a subject, not for {kind!r}.")
    sorted_sources = {}
    for path, source in sources.items():
        root = next((root for root in roots if root in path.parents), path.parent)
        # A folder that is named with photos directly in it is itself the class or the subject.
        folders = path.relative_to(root).parts[:-1] or (root.name,)
        if kind == "subject":
            if path.parent == root and any(child.is_dir() for child in root.iterdir()):
                raise CurateError(f"{path_text(path)} is in no subject's folder. Move it into one.")
            subject = subject_name(path_text(folders[0]))
            source = replace(source, provenance=replace(source.provenance, subject=subject))
        elif claims := _claims_of(catalogue, (root.name, *folders)):
            source = replace(source, claims={**source.claims, ("table", "folders"): claims})
        else:
            raise CurateError(
                f"No folder of {path_text(path)} is named after an attribute. "
                f"Use names such as eyeglasses, no_eyeglasses or eyeglasses/no, from: "
                f"{', '.join(catalogue)}."
            )
        sorted_sources[path] = source
    return sorted_sources


def _claims_of(catalogue: Catalogue, folders: tuple[str, ...]) -> dict[str, bool]:
    claims: dict[str, bool] = {}
    latest = None
    for words in map(words_of, folders):
        is_negated = len(words) > 1 and (words[0] in _NEGATIONS or words[-1] in _NO)
        bare = words[1:] if words and words[0] in _NEGATIONS else words
        bare = bare[:-1] if len(bare) > 1 and bare[-1] in _YES + _NO else bare
        if latest and len(words) == 1 and words[0] in (*_YES, *_NO, "with", "without"):
            claims[latest] = words[0] in (*_YES, "with")
        elif name := catalogue.find(" ".join(bare[1:] if bare[:1] == ["with"] else bare)):
            latest, claims[name] = name, not is_negated
    return {name: value for name, value in claims.items() if name in catalogue}
