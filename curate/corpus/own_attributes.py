"""Adding attributes of the user's own to `curate.toml`."""

import json
import tomllib
from collections.abc import Mapping

from pydantic import ValidationError

from curate.settings import Settings
from curate.workspace import Workspace
from data_manifests.attributes import Attribute, Region, slug
from data_manifests.errors import CurateError
from data_manifests.minors import speaks_of_a_child
from periocular.storage import replacing

_LONGEST_NAME, _LONGEST_DEFINITION = 60, 500


def define_attribute(workspace: Workspace, name: str, definition: str, region: Region) -> str:
    """Returns its name, as commands take it."""
    own, words = (
        slug(name),
        " ".join("".join(c if c.isprintable() else " " for c in definition).split()),
    )
    if known := workspace.catalogue.find(own):
        raise CurateError(f"That is the attribute {known} already. Choose another name.")
    if not 0 < len(words) <= _LONGEST_DEFINITION:
        raise CurateError(
            f"Say what counts as a yes, in at most {_LONGEST_DEFINITION} characters, so that you "
            "and others answer alike."
        )
    if speaks_of_a_child(own.replace("_", " ")):
        raise CurateError("The corpus is of adults, so no attribute can be about children.")
    _check_name(own)
    append_attributes(workspace, {own: Attribute(definition=words, region=region)})
    return own


def append_attributes(workspace: Workspace, new: Mapping[str, Attribute], note: str = "") -> None:
    """The rest of the file stays as the user wrote it. `note` is a comment above the new ones."""
    lines = ["", *[f"# {note}"] * bool(note)]
    for name, attribute in new.items():
        values = attribute.model_dump(exclude_defaults=True).items()
        # JSON writes strings, truth values and lists of strings as TOML does.
        lines.append(f"[attributes.{name}]")
        lines += (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values)
    path = workspace.settings_file.resolve()
    with workspace.db.transaction():  # So that two windows cannot overwrite each other.
        content = path.read_bytes().rstrip() if path.exists() else b""
        try:
            content += "\n".join(["", *lines, ""]).encode()
            Settings.model_validate(tomllib.loads(content.decode("utf-8-sig")))
        except ValueError as error:
            raise CurateError(
                f"{', '.join(new)} cannot be added to {path}. Define that there, and try again."
            ) from error
        with replacing(path) as file:
            file.write(content)


def _check_name(name: str) -> None:
    try:
        Settings.model_validate({"attributes": {name: {"definition": ""}}})
        is_fit = len(name) <= _LONGEST_NAME
    except ValidationError:
        is_fit = False
    if not is_fit:
        raise CurateError(
            f"Choose another name: up to {_LONGEST_NAME} letters from a to z, digits and spaces, "
            "starting with a letter, and no heading that label tables use, such as age or gender."
        )
