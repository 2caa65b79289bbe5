"""JSON as rows: JSON Lines, a list of objects, and Label Studio's exports."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curate.formats.grids import Budget, Grid, cell_text
from data_manifests.errors import CurateError

_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_NO_SPACE = re.compile(r"\S")
# Where Label Studio puts the answer of each kind of control.
_ANSWERS = ("choices", "taxonomy", "number", "rating", "text", "datetime")


def json_grid(path: Path, text: str) -> Grid | None:
    """None if the text is no JSON."""
    if not (_STARTS_AS_JSON.match(text) or path.suffix.lower() in (".json", ".jsonl")):
        return None
    rows = list(_objects(path, text))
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
            for number, item in enumerate(value, 1) if isinstance(value, list) else [(line, value)]:
                yield from ((number, row) for row in _rows_of(item))
            line, place = line + text.count("\n", start, end), end
    except json.JSONDecodeError as error:
        raise CurateError(f"{path}, line {error.lineno} is not JSON: {error.msg}.") from error
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise CurateError(f"{path} must have a JSON object for each photo.") from error


def _rows_of(item: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A task of Label Studio's has a row for each person's answers. Predictions are no labels."""
    if not isinstance(item.get("data"), dict):
        yield {key: _answer(value) for key, value in item.items()}
        return
    answered = [each for each in item.get("annotations") or () if not each.get("was_cancelled")]
    for annotation in answered or [{}]:
        # An answer about a region may be about someone else in the picture.
        results = (r for r in annotation.get("result") or () if "x" not in r.get("value", "x"))
        yield item["data"] | {r["from_name"].strip(): _answer(r["value"]) for r in results}


def _answer(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return next((value[key] for key in (*_ANSWERS, "path") if key in value), None)
