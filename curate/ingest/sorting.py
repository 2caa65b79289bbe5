"""What the user's own sorting of photos says: `--attribute`, and class or subject folders."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from curate.archives import subfolders
from curate.common.names import path_text
from curate.common.sources import Source
from curate.common.statements import Statement, labels_from
from curate.tables.split_names import SPLITS
from data_manifests.attributes import Catalogue, words_of
from data_manifests.errors import CurateError

BY_FOLDER = ("attribute", "subject")
_YES = ("yes", "y", "true", "1", "positive", "positives", "pos", "present", "on", "with")
_NO = ("no", "n", "false", "0", "negative", "negatives", "neg", "absent", "off", "none", "without")
_UNKNOWN = ("unknown", "unsure", "not sure", "unclear", "maybe", "unlabelled", "unlabeled")
_NEGATIONS = ("without", "non", "not", "no")
_SPLITS = (*SPLITS, "images")
_FOLDERS = "folders"
# More subfolders than this in an attribute's folder are people or sittings, and no classes.
_MOST_CLASSES = 3


def attribute_claim(catalogue: Catalogue, text: str, *, crawled: bool) -> tuple[Statement, ...]:
    """The claim that `NAME`, `NAME=yes` or `NAME=no` makes of every photo.

    Files that the user sorted count as a table does. A list of URLs is usually what a search gave.
    """
    written, equals, answer = text.partition("=")
    name, answer = catalogue.resolve(written), answer.strip().lower() if equals else "yes"
    if answer not in _YES + _NO:
        raise CurateError(f"Write {name}=yes or {name}=no, not {text!r}.")
    origin = "keyword" if crawled else "table"
    return labels_from(origin, f"--attribute {name}", {name: answer in _YES})


def subject_folders(paths: Iterable[Path], roots: list[Path]) -> dict[Path, Path]:
    """For each file, the folder that names its subject."""
    folders, has_folders = {}, cache(subfolders)
    for path in paths:
        root = _root_of(path, roots)
        if any(part.lower().endswith(".parquet") for part in path.parts[len(root.parts) - 1 :]):
            raise CurateError("A shard has no folders. Name its subjects with `--column subject=`.")
        if path.parent == root and has_folders(root):
            raise CurateError(f"{path_text(path)} is in no subject's folder. Move it into one.")
        # A folder that is named with photos directly in it is itself the subject.
        folders[path] = root.joinpath(*path.parent.relative_to(root).parts[:1])
    return folders


def by_class(
    catalogue: Catalogue, sources: Mapping[Path, Source], roots: list[Path]
) -> dict[Path, Source]:
    """The sources, each with the labels that its folders under a root give it."""
    sorted_sources = {}
    claims_of = cache(partial(_claims_of, catalogue))
    for path, source in sources.items():
        if claims := claims_of(_root_of(path, roots), path.parent):
            # Where a file lies now takes back what its earlier folders said.
            said = labels_from("table", _FOLDERS, dict.fromkeys(catalogue) | claims)
            source = replace(source, said=(*source.said, *said))
        else:
            raise CurateError(
                f"No folder of {path_text(path)} is named after an attribute. "
                f"Use names such as eyeglasses, no_eyeglasses or eyeglasses/no, from: "
                f"{', '.join(catalogue)}."
            )
        sorted_sources[path] = source
    return sorted_sources


def tally(sources: Iterable[Source]) -> dict[str, int]:
    """How many of the sources their folders gave each label."""
    said = (word for source in sources for word in source.said if word.voice == _FOLDERS)
    claims = ((word.attribute, word.value) for word in said if word.value is not None)
    return {f"{name}={'yes' if yes else 'no'}": n for (name, yes), n in Counter(claims).items()}


def _root_of(path: Path, roots: list[Path]) -> Path:
    return next((root for root in roots if root in path.parents), path.parent)


def _claims_of(catalogue: Catalogue, root: Path, folder: Path) -> dict[str, bool | None]:
    """What the folders from `root` down to this one say."""
    claims: dict[str, bool | None] = {}
    latest = None
    for step in reversed([p for p in (folder, *folder.parents) if p.is_relative_to(root)]):
        answer = _answer_in(step.name)
        if latest and answer in (*_YES, *_NO, *_UNKNOWN):
            claims[latest] = None if answer in _UNKNOWN else answer in _YES
        elif claim := _attribute_in(catalogue, step.name):
            latest, claims[claim[0]] = claim
        elif latest and _may_be_a_class(step):
            raise CurateError(
                f"It is unclear whether the photos in {path_text(step)} have {latest}. Name that "
                "folder yes, no or unknown, or add it alone with an attribute and its value."
            )
    return {name: value for name, value in claims.items() if name in catalogue}


def _answer_in(name: str) -> str:
    """Without the number that often leads a class's name, as in 0_no."""
    words = words_of(name)
    return " ".join(words[1:] if len(words) > 1 and words[0].isdigit() else words)


def _attribute_in(catalogue: Catalogue, name: str) -> tuple[str, bool] | None:
    text = _answer_in(name)
    start, _, last = text.rpartition(" ")
    readings = [
        (text.removeprefix("with "), True),
        *((text.removeprefix(word), False) for word in _NEGATIONS if text.startswith(word)),
        *([(start, last in _YES)] if last in _YES + _NO else []),
    ]
    return next(((found, yes) for rest, yes in readings if (found := catalogue.find(rest))), None)


def _may_be_a_class(folder: Path) -> bool:
    """Such as `other` beside `yes`, or a pair of words in another language."""
    names = [_answer_in(name) for name in subfolders(folder.parent) if name[0] != "."]
    if set(names) & {*_YES, *_NO, *_UNKNOWN} - {"0", "1"}:
        return True
    name = _answer_in(folder.name)
    return len(names) <= _MOST_CLASSES and name not in _SPLITS and not any(map(str.isdigit, name))
