"""WebDataset's layout, in which `001.json` and `001.cls` describe `001.jpg`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from curate import archives
from curate.common.names import path_text
from curate.formats.grids import Budget, Grid
from curate.formats.json_rows import flat, grid_of

PHOTO = "described photo"
_MOST_BYTES = 1_000_000


def sidecar_grid(root: Path, photos_of: Mapping[Path, list[Path]], skipped: dict[str, str]) -> Grid:
    """A row for each photo that a sidecar describes. One that is unreadable goes into `skipped`."""
    rows: dict[Path, dict[str, Any]] = {}
    budget = Budget(root)
    for sidecar, photos in photos_of.items():
        with archives.open_file(sidecar) as file:
            data = file.read(_MOST_BYTES)
        budget.spend(size=len(data))
        try:
            is_json = sidecar.suffix.lower() == ".json"
            cells = flat(json.loads(data)) if is_json else {"cls": data.decode()}
        except (AttributeError, RecursionError, ValueError):
            skipped[path_text(sidecar)] = "not an image, and no JSON object or class under 1 MB"
            continue
        for photo in photos:
            rows[photo] = {PHOTO: ""} | rows.get(photo, {}) | cells | {PHOTO: path_text(photo)}
    return grid_of(root, list(enumerate(rows.values(), 1)))
