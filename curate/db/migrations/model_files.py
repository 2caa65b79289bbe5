"""Reading a model file of any format as one of today's."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from periocular.finders import FORMAT_1_FINDER
from periocular.storage import State, checksum, load_with_format

_NO_CARD = """# Model card: periocular attributes

This model came from curate 0.1 without its card. Its accuracy and training photos are unknown, so
an evaluation cannot tell whether it tests on them.
"""
_FORMAT_1_RECIPE = "method", "radii", "brows", "matcher", "attributes"


def load_model_file(path: Path) -> State:
    """Attribute models, a matcher or a gallery, with the `format` that it was written in."""
    state, number = load_with_format(path)
    # Formats 1 and 2 both wrote the number 1, and only the second named its finder.
    if number > 1 or "finder" in state:
        return state | {"format": max(number, 2)}
    if "method" in state:
        return _matcher(state)
    run = {"run": _unknown_run(state, path)} if "weights" in state else {}
    return state | run | {"format": 1, "finder": FORMAT_1_FINDER}


def untrained_in_format_1(radii: list[int], matcher: State) -> State:
    """What enrolled the gallery while no matcher was trained."""
    values = "umlbp", radii, True, matcher, None
    return _matcher(dict(zip(_FORMAT_1_RECIPE, values, strict=True)) | {"tails": {}})


def untrained_in_format_2(finder: str) -> State:
    """Likewise. It compared the network's embeddings as they are, and had its tails in the code."""
    recipe = {
        "method": "untrained",
        "finder": finder,
        "descriptors": {"network": 1, "turn": 1},
        "radii": [],
        "brows": True,
        "eye_only": False,
        "matcher": {"allowance_": 0.05, "inner": {}},
        "attributes": None,
    }
    tail = {
        "slope": 0.0764,
        "pairs": 1000,
        "ceiling": 0.98,
        "photos": 1,
        "power": 0.6,
        "margin": 0.045,
    }
    tails = {
        eyes: tail | {"intercept": own} for eyes, own in {4: 0.493, 3: 0.479, 2: 0.465}.items()
    }
    return recipe | {"format": 2, "id": f"untrained-{checksum(recipe)[:12]}", "tails": tails}


def uid_of(state: State) -> str:
    """Of attribute models that were stored without one."""
    return checksum({key: state[key] for key in ("names", "weights")})[:32]


def _matcher(state: State) -> State:
    own = f"{state['method']}-{checksum({key: state[key] for key in _FORMAT_1_RECIPE})[:12]}"
    unknown = {"descriptors": None, "eye_only": None}
    return state | unknown | {"format": 1, "finder": FORMAT_1_FINDER, "id": own}


def _unknown_run(state: State, path: Path) -> State:
    training = {
        "features": state["recipe"].partition("-")[0],
        "reducer": "unknown",
        "version": "0.1.0",
        "date": datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="seconds"),
        "finder": FORMAT_1_FINDER,
        **dict.fromkeys(("seed", "faces", "held_out"), 0),
        "attributes": {},
        "skipped": {},
    }
    photos = dict.fromkeys(("contents", "fingerprints"), np.zeros(0, np.uint8))
    empty: State = {"parts": {}, "tally": {}}
    return empty | {"training": training, "card": _NO_CARD, "photos": photos, "uid": uid_of(state)}
