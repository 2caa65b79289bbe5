"""The forms: what goes into a task, and what its result means.

A grid asks up to three questions of the same faces. Each question about each face has a
position: the face's place on the screen, plus `QUESTION_STEP` for each question before it.
"""

import base64
import html
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal

Form = Literal["grid", "face"]
Answer = Literal["yes", "no", "unsure", "remove"]

# A class name in each form. A project without it has an older form, which new tasks would not fit.
LAYOUT = "layout-3"
QUESTION_STEP = 1000
# By the number of questions, each face's keys. They lie on the keyboard as they do on the screen.
_KEYS = {
    1: ("q w e r", "a s d f", "z x c v"),
    2: ("12 34 56 78", "qw er ty ui", "as df gh jk"),
    3: ("123 456 789", "qwe rty uio", "asd fgh jkl"),
}
MOST_QUESTIONS = max(_KEYS)
# Grids that version 0.1 sent have this many faces.
_LARGEST_GRID = 24
# The places of the faces that show what a yes looks like. Nobody is asked about them.
EXAMPLE_PLACES = (100, 101)
# The columns of the task list that show a grid's first faces, by place.
PREVIEWS = {place: f"face_{place + 1}" for place in range(4)}

_MARK = re.compile(r"(yes|unsure|remove)-(\d{1,4})")
_POSITIONS = [q * QUESTION_STEP + n for q in range(MOST_QUESTIONS) for n in range(_LARGEST_GRID)]
# Where a tile has several marks, the later here wins.
_STRENGTH = ("no", "yes", "unsure", "remove")
# Label Studio gives a key to any choice that has none, so those that need none get this one.
_NO_KEY = "ctrl+alt+shift+f12"
_SEEN = "I looked at every face"
_GONE = "<i>This face was taken off the screen. It needs no answer.</i>"
_HIDDEN = """<svg xmlns="http://www.w3.org/2000/svg" width="384" height="448"
font-family="sans-serif" font-size="20" text-anchor="middle">
<rect width="384" height="448" fill="#ddd"/>
<text x="192" y="190">This face was marked for removal.</text>
<text x="192" y="235">Any other answer takes your mark back,</text>
<text x="192" y="260">and says nothing of the face.</text></svg>"""


@dataclass(frozen=True)
class Pictures:
    """One face's two pictures, as file names or as URLs. The one-face form shows only `face`."""

    eyes: str
    face: str


@dataclass(frozen=True)
class Question:
    """`name` is short, for a button. `drawings` are SVG documents of a "yes" and of a "no"."""

    name: str
    text: str
    definition: str
    drawings: Mapping[str, str]


def faces_a_screen(form: Form, questions: int = 1) -> int:
    return len(_keys(questions)) if form == "grid" else 1


def place_of(position: int) -> int:
    """Which face of its screen a position asks about, from 0."""
    return position % QUESTION_STEP


def label_config(form: Form, marker: str, questions: Sequence[Question]) -> str:
    """The form's XML. `marker` is a class name by which we know the project again."""
    count = len(questions)
    sheets = ["face"] if form == "face" else ["tiles", "grid" if count == 1 else "buttons"]
    style = [_template(f"{name}.css") for name in ("form", *sheets)]
    if form == "grid":
        # In a narrow or much zoomed window, fewer faces stand across, and the form scrolls.
        across = len(_KEYS[count][0].split())
        style += _layout(count, across), f"@media (max-width: 880px) {{ {_layout(count, 2)} }}"
    style += [
        f".question-{n} .drawing.{answer} "
        f"{{ display: block; background-image: url({_data_url(svg)}); }}"
        for n, question in enumerate(questions)
        for answer, svg in question.drawings.items()
    ]
    headings = (_template("question.xml").format(n=n, suffix=_suffix(n)) for n in range(count))
    return _template(f"{form}.xml").format(
        marker=f"{marker} {LAYOUT}",
        style="\n".join(style),
        questions="".join(headings),
        what="Click each yes" if count == 1 else "Under every face, click each button that is true",
    )


def task_data(
    form: Form, number: int, questions: Sequence[Question], urls: Mapping[int, Pictures]
) -> dict[str, Any]:
    """The data of the screen with this number. `urls` are by position."""
    data: dict[str, Any] = {"screen": f"Screen {number}"}
    for n, question in enumerate(questions):
        data[f"question{_suffix(n)}"] = question.text
        data[f"definition{_suffix(n)}"] = question.definition
    if form == "face":
        return data | {"image": urls[0].face}
    shown = {place_of(p): urls[p] for p in urls if place_of(p) not in EXAMPLE_PLACES}
    data |= {name: shown[n].eyes if n in shown else "" for n, name in PREVIEWS.items()}
    data["tiles"] = [tile for n in sorted(shown) for tile in _marks(n, questions, urls)]
    data["faces"] = [_face(n, shown[n], len(questions) > 1) for n in sorted(shown)] + [
        _choice(f"example-{position}", _image(pictures.eyes, "An example of a yes"))
        for position, pictures in urls.items()
        if place_of(position) in EXAMPLE_PLACES
    ]
    return data


def without_faces(
    data: dict[str, Any], positions: Collection[int], marked: Collection[int]
) -> dict[str, Any] | None:
    """A task's data less the faces at these positions, or None if nothing would be left to press.

    A `marked` position loses its picture but keeps "remove", so that the mark can be taken back.
    Any other gets a note in its place.
    """
    if "tiles" not in data:
        return data | {"image": _data_url(_HIDDEN)} if marked else None
    places = {place_of(position) for position in positions} - {*EXAMPLE_PLACES}
    undoable = {place_of(position) for position in marked}

    def stays(choice: Mapping[str, str]) -> bool:
        kind, position = choice["value"].split("-")
        if kind == "example":
            return int(position) not in positions
        place = place_of(int(position))
        return place not in places or (kind == "remove" and place in undoable)

    left = {name: list(filter(stays, data[name])) for name in ("tiles", "faces") if name in data}
    if not any(tile["value"].startswith("remove") for tile in left["tiles"]):
        return None
    if PREVIEWS[0] in data:  # The form of version 0.1 has no style for a note.
        notes = [_choice(f"look-{place}", _GONE) for place in sorted(places - undoable)]
        left["faces" if "faces" in data else "tiles"] += notes
    return data | left | {name: "" for n, name in PREVIEWS.items() if n in places and name in data}


def shows_a_face(data: Mapping[str, Any]) -> bool:
    if "tiles" not in data:
        return not data["image"].startswith("data:")
    return any(tile["value"].startswith("yes") for tile in data["tiles"])


def read_result(form: Form, result: Any) -> dict[int, Answer] | None:
    """The answer at each position, or None for a result that the form could not have given.

    A grid's result lists only its marks, so every other position, shown or not, reads as "no".
    A grid with no mark must say so, or a stray key would answer for every face.
    """
    try:
        chosen = {entry["from_name"]: list(entry["value"]["choices"]) for entry in result}
    except (KeyError, TypeError):
        return None
    if form == "face":
        answer = chosen.get("answer", [])
        return {0: answer[0]} if len(answer) == 1 and answer[0] in _STRENGTH else None
    values = [v for v in map(str, chosen.get("marks", [])) if not v.startswith(("look", "example"))]
    if not values and chosen.get("seen") != [_SEEN]:
        return None
    answers: dict[int, Any] = dict.fromkeys(_POSITIONS, "no")
    for value in values:
        mark = _MARK.fullmatch(value)
        if not mark or (position := int(mark[2])) not in answers:
            return None
        of_face = (place_of(position) + q * QUESTION_STEP for q in range(MOST_QUESTIONS))
        for each in of_face if mark[1] == "remove" else [position]:
            answers[each] = max(answers[each], mark[1], key=_STRENGTH.index)
    return answers


def is_finished(form: Form, result: Any) -> bool:
    """Whether a result shows, submitted or not, that no face was still to be looked at."""
    return form == "face" or _SEEN in str(result)


def _marks(place: int, questions: Sequence[Question], asked: Mapping[int, Pictures]) -> list[dict]:
    """One face's choices. The style sheets rely on their order: the strongest mark is first."""
    # A grid that version 0.1 planned has more faces than keys.
    keys = dict(enumerate(_keys(len(questions)))).get(place, "")
    choices = [_choice(f"remove-{place}", "<b>remove</b>", ",".join(f"alt+{k}" for k in keys))]
    for n, question in enumerate(questions):
        position, key = place + n * QUESTION_STEP, keys[n : n + 1]
        if position not in asked:
            continue
        letter = f"<kbd>{key.upper()}</kbd>"
        if len(questions) == 1:
            unsure = "<b>can't tell</b>"
            yes = _image(asked[position].eyes, f"Face {place + 1}") + letter
        else:
            unsure = """<b title="can't tell">?</b>"""
            yes = f"<b>{letter}{html.escape(question.name)}</b>"
        choices += [
            _choice(f"unsure-{position}", unsure, key and f"shift+{key}"),
            _choice(f"yes-{position}", yes, key),
        ]
    return choices


def _face(place: int, urls: Pictures, with_eyes: bool) -> dict[str, str]:
    """The whole face, small and large.

    Label Studio takes every key, Esc included, unless an input has the focus. So Tab stops at a
    button, where the letters work, and the large face is an input, which Esc can close.
    """
    name, opens = f"Face {place + 1}", f'popovertarget="whole-{place}"'
    markup = (
        f'<button type="button" {opens} tabindex="1">{_image(urls.face, f"{name}, whole")}</button>'
        f'<input type="image" {opens} id="whole-{place}" popover="auto" autofocus tabindex="-1" '
        f'src="{html.escape(urls.face)}" alt="{name}, enlarged">'
    )
    return _choice(f"look-{place}", _image(urls.eyes, name) * with_eyes + markup)


def _choice(value: str, markup: str, key: str = "") -> dict[str, str]:
    return {"value": value, "html": markup, "hotkey": key or _NO_KEY}


def _image(url: str, text: str) -> str:
    return f'<img src="{html.escape(url)}" alt="{text}">'


def _layout(questions: int, across: int) -> str:
    """The style that tells each choice its face's row and column, and its question."""
    rows = math.ceil(len(_keys(questions)) / across)
    style = [f".curate {{ --across: {across}; --rows: {rows}; --questions: {questions}; }}"]
    for n in range(_LARGEST_GRID if questions == 1 else len(_keys(questions))):
        names = ", ".join(f'[name$="-{n + q * QUESTION_STEP}"]' for q in range(questions))
        style.append(
            f".lsf-choice:has({names}) {{ --row: {2 * (n // across) + 2}; --face: {n % across}; }}"
        )
    for q in range(1, questions):
        places = (*range(len(_keys(questions))), *EXAMPLE_PLACES)
        names = ", ".join(f'[name$="-{n + q * QUESTION_STEP}"]' for n in places)
        style.append(f".question-{q}, .lsf-choice:has({names}) {{ --question: {q}; }}")
    # The user's own examples take the place of the drawings.
    style += [
        f'.curate:has([name$="example-{EXAMPLE_PLACES[0] + q * QUESTION_STEP}"], '
        f'[name$="example-{EXAMPLE_PLACES[1] + q * QUESTION_STEP}"]) '
        f".question-{q} .drawings {{ visibility: hidden; }}"
        for q in range(questions)
    ]
    return "\n".join(style)


def _keys(questions: int) -> list[str]:
    return " ".join(_KEYS[questions]).split()


def _suffix(question: int) -> str:
    return f"_{question + 1}" if question else ""


def _template(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _data_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
