"""The two forms: what goes into a task, and what its result means."""

import base64
import html
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal

Form = Literal["grid", "face"]
Answer = Literal["yes", "no", "unsure", "remove"]

# A class name in each form. A project without it has an older form, which new tasks would not fit.
LAYOUT = "layout-2"
# Each face's key. They lie on the keyboard as the faces do on the screen.
_KEYS = "qwerasdfzxcv"
GRID_SIZE, _COLUMNS = len(_KEYS), 4
# Grids that version 0.1 planned or sent have this many faces.
_LARGEST_GRID = 24
# The places of the faces that show what a yes looks like. Nobody is asked about them.
EXAMPLE_POSITIONS = (100, 101)
# The columns of the task list that show a grid's first row, by position.
PREVIEWS = {position: f"face_{position + 1}" for position in range(_COLUMNS)}

_MARK = re.compile(r"(yes|unsure|remove)-(\d{1,2})")
# Where a tile has several marks, the later here wins.
_STRENGTH = ("no", "yes", "unsure", "remove")
# Label Studio gives a key to any choice that has none, so those that need none get this one.
_NO_KEY = "ctrl+alt+shift+f12"
_GONE = "<i>This face was marked for removal, or has left the corpus. It needs no answer.</i>"
_TAKEN_OUT = """<svg xmlns="http://www.w3.org/2000/svg" width="384" height="448"
font-family="sans-serif" font-size="20" text-anchor="middle">
<rect width="384" height="448" fill="#ddd"/>
<text x="192" y="210">This face was marked for removal.</text>
<text x="192" y="245">Another answer takes your mark back.</text></svg>"""


@dataclass(frozen=True)
class Pictures:
    """One face's two pictures, as file names or as URLs. The one-face form shows only `face`."""

    eyes: str
    face: str


def label_config(form: Form, marker: str, drawings: Mapping[str, str] | None = None) -> str:
    """The form's XML.

    `marker` is a class name by which we know the project again. `drawings` are SVG documents of
    what a "yes" and a "no" look like.
    """
    folder = files(__package__)
    style = [folder.joinpath(f"{name}.css").read_text("utf-8") for name in ("form", form)]
    if form == "grid":
        # In a narrow or much zoomed window, faces stand two across, and the form scrolls.
        style += _layout(_COLUMNS), f"@media (max-width: 880px) {{ {_layout(2)} }}"
    style += [
        f".drawing.{answer} {{ display: block; background-image: url({_data_url(svg)}); }}"
        for answer, svg in (drawings or {}).items()
    ]
    template = folder.joinpath(f"{form}.xml").read_text("utf-8")
    return template.replace("MARKER", f"{marker} {LAYOUT}").replace("STYLE", "\n".join(style))


def picture_data(form: Form, urls: Mapping[int, Pictures]) -> dict[str, Any]:
    """The part of a task's data that shows these faces, given by position."""
    if form == "face":
        return {"image": urls[0].face}
    previews = {name: urls[n].eyes if n in urls else "" for n, name in PREVIEWS.items()}
    return previews | {"tiles": [choice for n in urls for choice in _choices(n, urls[n])]}


def without_faces(
    data: dict[str, Any], positions: Collection[int], marked: Collection[int]
) -> dict[str, Any] | None:
    """A task's data less the faces at these positions, or None if no question would be left.

    A `marked` position loses its picture but keeps "remove", so that the mark can be taken back.
    Any other gets a note in its place.
    """
    if "tiles" not in data:
        return data | {"image": _data_url(_TAKEN_OUT)} if marked else None
    tiles = [
        tile
        for tile in data["tiles"]
        if (n := _position(tile)) not in positions
        or (n in marked and tile["value"].startswith("remove"))
    ]
    previews = {name: "" for n, name in PREVIEWS.items() if n in positions and name in data}
    if all(_position(tile) in EXAMPLE_POSITIONS or tile["html"] == _GONE for tile in tiles):
        return None
    if PREVIEWS[0] in data:  # The form of version 0.1 has no style for a note.
        empty = {*positions} - {*map(_position, tiles), *EXAMPLE_POSITIONS}
        tiles += [_look(position, _GONE) for position in sorted(empty)]
    return data | previews | {"tiles": tiles}


def read_result(form: Form, result: Any, *, draft: bool = False) -> dict[int, Answer] | None:
    """The answer at each position, or None for a result that the form could not have given.

    A grid's result lists only its marks, so every other position, shown or not, reads as "no".
    A `draft` need not say that every face was looked at.
    """
    try:
        chosen = {entry["from_name"]: list(entry["value"]["choices"]) for entry in result}
    except (KeyError, TypeError):
        return None
    if form == "face":
        answer = chosen.get("answer", [])
        return {0: answer[0]} if len(answer) == 1 and answer[0] in _STRENGTH else None
    if not draft and chosen.get("seen") != ["I looked at every face"]:
        return None
    answers: dict[int, Any] = dict.fromkeys(range(_LARGEST_GRID), "no")
    for value in chosen.get("marks", []):
        if str(value).startswith(("look-", "example-")):
            continue
        mark = _MARK.fullmatch(str(value))
        if not mark or int(mark[2]) not in answers:
            return None
        answers[int(mark[2])] = max(answers[int(mark[2])], mark[1], key=_STRENGTH.index)
    return answers


def _choices(position: int, urls: Pictures) -> list[dict[str, Any]]:
    """One face's choices. The style sheet relies on their order: the strongest mark is first."""
    eyes, face, name = html.escape(urls.eyes), html.escape(urls.face), f"Face {position + 1}"
    if position in EXAMPLE_POSITIONS:
        markup = f'<img src="{eyes}" alt="An example of a yes">'
        return [{"value": f"example-{position}", "html": markup, "hotkey": _NO_KEY}]
    key = _KEYS[position : position + 1]
    # Label Studio ignores its keys while a checkbox has the focus, and drops the focus when one
    # changes. So Tab stops at this button instead, and its tabindex puts it before the menus.
    opens = f'type="button" popovertarget="whole-{position}"'
    whole = (
        f'<button {opens} tabindex="1"><img src="{face}" alt="{name}, whole"></button>'
        f'<button {opens} id="whole-{position}" popover="auto" tabindex="-1">'
        f'<img src="{face}" alt="{name}, enlarged"></button>'
    )
    parts = [
        ("remove", "<b>remove</b>", f"alt+{key}"),
        ("unsure", "<b>can't tell</b>", f"shift+{key}"),
        ("yes", f'<img src="{eyes}" alt="{name}"><kbd>{key.upper()}</kbd>', key),
    ]
    choices: list[dict[str, Any]] = [
        {"value": f"{kind}-{position}", "html": markup, "hotkey": hotkey if key else _NO_KEY}
        for kind, markup, hotkey in parts
    ]
    return [*choices, _look(position, whole)]


def _look(position: int, markup: str) -> dict[str, Any]:
    """A choice that is always ticked, and means nothing.

    Without one, the first mark on a screen would make Label Studio draw every choice again, and
    the focus would be lost.
    """
    return {"value": f"look-{position}", "html": markup, "hotkey": _NO_KEY, "selected": True}


def _layout(across: int) -> str:
    """The style that gives each face's choices three columns and two rows of the grid."""
    places = (
        f'.tiles .lsf-choice:has([name$="-{n}"]) '
        f"{{ --row: {2 * (n // across) + 2}; --column: {3 * (n % across) + 1}; }}"
        for n in range(_LARGEST_GRID)
    )
    return "\n".join([f".curate {{ --across: {across}; }}", *places])


def _position(tile: Mapping[str, str]) -> int:
    return int(tile["value"].split("-")[1])


def _data_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
