"""JSON as rows: JSON Lines, a list of objects, pandas' frames, and Label Studio's exports."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curate.formats.grids import Budget, Grid, cell_text
from data_manifests.errors import CurateError

_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_NO_SPACE = re.compile(r"\S")
_NAMES_A_ROW = re.compile(r"\d+|.*\.(jpe?g|png|webp|bmp|tiff?|heic)", re.IGNORECASE)
# Where Label Studio puts the answer of each kind of control.
_ANSWERS = ("choices", "taxonomy", "number", "rating", "text", "datetime")


def json_grid(path: Path, text: str) -> Grid | None:
    """None if the text is no JSON."""
    if not (_STARTS_AS_JSON.match(text) or path.suffix.lower() in (".json", ".jsonl")):
        return None
    return grid_of(path, list(_objects(path, text)))


def grid_of(path: Path, rows: list[tuple[int, dict[str, Any]]]) -> Grid:
    """Numbered objects, under their keys as line 0."""
    headings = list(dict.fromkeys(key for _, row in rows for key in row))
    Budget(path).spend(len(rows), len(rows) * len(headings))
    return [(0, headings), *((n, [cell_text(row.get(key)) for key in headings]) for n, row in rows)]


def _objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with its line or, in a list, its number."""
    decoder, place, line = json.JSONDecoder(), 0, 1
    try:
        while first := _NO_SPACE.search(text, place):
            value, end = decoder.raw_decode(text, start := first.start())
            line += text.count("\n", place, start)
            if not place and not _NO_SPACE.search(text, end) and isinstance(value, dict):
                value = _records(path, value)
            for number, item in enumerate(value, 1) if isinstance(value, list) else [(line, value)]:
                yield from ((number, row) for row in _rows_of(item))
            line, place = line + text.count("\n", start, end), end
    except json.JSONDecodeError as error:
        raise CurateError(f"{path}, line {error.lineno} is not JSON: {error.msg}.") from error
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise CurateError(f"{path} must have a JSON object for each photo.") from error


def _records(path: Path, frame: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a file that is one object, in any of the shapes of pandas' `to_json`."""
    if frame.keys() >= {"images", "annotations"}:
        raise CurateError(f"{path} is in COCO's format. Make a table with a row for each photo.")
    if isinstance(rows := frame.get("data"), list):
        if "columns" not in frame:
            return rows
        indexed = zip(frame.get("index", range(len(rows))), rows, strict=True)
        return [{"index": n, **dict(zip(frame["columns"], row, strict=True))} for n, row in indexed]
    if not all(isinstance(value, dict) for value in frame.values()) or "data" in frame:
        return [frame]
    if all(map(_NAMES_A_ROW.fullmatch, frame)):
        return [{"index": key} | row for key, row in frame.items()]
    index = dict.fromkeys(key for column in frame.values() for key in column)
    Budget(path).spend(len(index), len(index) * len(frame))
    return [{"index": key} | {name: own.get(key) for name, own in frame.items()} for key in index]


def _rows_of(item: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A task of Label Studio's has a row for each person's answers. Predictions are no labels."""
    if not isinstance(item.get("data"), dict):
        yield flat(item)
        return
    answered = [each for each in item.get("annotations") or () if not each.get("was_cancelled")]
    for annotation in answered or [{}]:
        row = flat(item["data"])
        for result in (r for r in annotation.get("result") or () if "value" in r):
            control, value = result["from_name"].strip(), result["value"]
            if "x" not in value and "points" not in value:
                row[control] = _answer(value)
            else:  # A region may show someone else, so it gives no label. It may show a child.
                answer = value.get(result.get("type"), _answer(value))
                row.setdefault(f"{control} of regions", []).append(answer)
        yield row


def flat(item: dict[str, Any]) -> dict[str, Any]:
    """An object in a cell, or a list of them, becomes columns such as `face.age`."""
    row: dict[str, Any] = {}
    for key, value in item.items():
        parts = value if isinstance(value, list) else [value]
        if not parts or not all(isinstance(part, dict) for part in parts):
            row[key] = value
            continue
        for part in parts:
            is_answer = "path" in part or part.keys() <= {*_ANSWERS}
            inner = {"": _answer(part)} if is_answer else flat(part)
            for name, cell in inner.items():
                row.setdefault(f"{key}.{name}" if name else key, []).append(cell)
    return row


def _answer(value: dict[str, Any]) -> Any:
    return next((value[key] for key in (*_ANSWERS, "path") if key in value), None)
