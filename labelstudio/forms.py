"""The two forms: what goes into a task, and what its result means."""

import html
import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, Literal

Form = Literal["grid", "face"]
Answer = Literal["yes", "no", "unsure", "remove"]

GRID_SIZE, _COLUMNS = 24, 6
_BUTTONS = {"unsure": "can't tell", "remove": "remove"}
_MARK = re.compile(r"(yes|unsure|remove)-(\d{1,2})")
# Where a tile has several marks, the later here wins.
_STRENGTH = ("no", "yes", "unsure", "remove")
# Label Studio gives a key to any choice that has none. A stray key must not erase a face.
_NO_KEY = "ctrl+alt+shift+f12"


def label_config(form: Form, marker: str) -> str:
    """The form's XML. `marker` is a class name by which we know the project again."""
    # A tile's picture and its two buttons are three choices in one cell of the grid.
    places = "\n".join(
        f'.tiles .lsf-choice:has(input[name$="-{n}"]) '
        f"{{ grid-area: {n // _COLUMNS + 1} / {n % _COLUMNS + 1}; }}"
        for n in range(GRID_SIZE)
    )
    template = files(__package__).joinpath(f"{form}.xml").read_text("utf-8")
    return template.replace("MARKER", marker).replace("PLACES", places)


def picture_data(form: Form, pictures: Mapping[int, str]) -> dict[str, Any]:
    """The part of a task's data that shows these pictures, given by position and URL."""
    if form == "face":
        return {"image": pictures[0]}
    tiles = []
    for position, url in pictures.items():
        shown = {"yes": f'<img src="{html.escape(url)}" alt="Face {position + 1}">'}
        shown |= {mark: f"<b>{html.escape(text)}</b>" for mark, text in _BUTTONS.items()}
        tiles += [
            {"value": f"{mark}-{position}", "html": markup, "hotkey": _NO_KEY}
            for mark, markup in shown.items()
        ]
    return {"tiles": tiles}


def without_tiles(data: dict[str, Any], positions: set[int]) -> dict[str, Any] | None:
    """A task's data less these faces, or None if none would be left."""
    tiles = [t for t in data.get("tiles", []) if int(t["value"].split("-")[1]) not in positions]
    return data | {"tiles": tiles} if tiles else None


def read_result(form: Form, result: Any) -> dict[int, Answer] | None:
    """The answer at each position, or None for a result that the form could not have given."""
    try:
        chosen = {entry["from_name"]: list(entry["value"]["choices"]) for entry in result}
    except (KeyError, TypeError):
        return None
    if form == "face":
        answer = chosen.get("answer", [])
        return {0: answer[0]} if len(answer) == 1 and answer[0] in _STRENGTH else None
    if chosen.get("seen") != ["I looked at every face"]:
        return None
    answers: dict[int, Any] = dict.fromkeys(range(GRID_SIZE), "no")
    for value in chosen.get("marks", []):
        mark = _MARK.fullmatch(str(value))
        if not mark or int(mark[2]) not in answers:
            return None
        answers[int(mark[2])] = max(answers[int(mark[2])], mark[1], key=_STRENGTH.index)
    return answers
