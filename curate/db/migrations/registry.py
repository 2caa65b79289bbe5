"""Moving what formats 1 and 2 noted of models and exports into `models` and `exports`."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from curate.db.migrations.model_files import load_model_file, uid_of
from data_manifests.errors import CurateError
from periocular.storage import State, replacing, save_state

_NOTES = (
    *("attribute_runs", "last_attribute_run", "current_attribute_run", "attribute_training"),
    *("trained_on", "stale", "exports", "model_exports", "affected_exports"),
)
_MODEL, _CARD = "attributes.npz", "attributes.md"
_LEARNT = "SELECT image_id FROM predictions WHERE NOT held_out"


def register_models(db: sqlite3.Connection, folder: Path, in_place: bool) -> None:
    notes = {name: json.loads(value) for name, value in db.execute("SELECT * FROM notes")}
    db.executemany("DELETE FROM notes WHERE name = ?", zip(_NOTES))
    runs = {
        number: _state(folder / "attribute-runs" / str(number) / _MODEL)
        for number in notes.get("attribute_runs") or ()
    }
    uids: dict[int, str | None] = {notes.get("last_attribute_run") or 0: None}
    # One whose file cannot be read is registered too, so that an erasure deletes it.
    uids |= {number: state["run"]["uid"] if state else "" for number, state in runs.items()}
    current, stale = notes.get("current_attribute_run"), notes.get("stale") or ()
    if not current and notes.get("attribute_training"):
        current = _first_run(db, folder, notes, in_place)
    uids |= {current["number"]: current["uid"]} if current else {}
    db.executemany(
        "INSERT INTO models (kind, number, uid) VALUES ('attributes', ?, ?)", uids.items()
    )
    if current:
        training, tally = notes["attribute_training"], notes.get("trained_on") or {}
        summary = {"training": training, "tally": tally, "parts": current.get("parts", {})}
        db.execute(
            "UPDATE models SET current = 1, stale = ?, summary = ? WHERE number = ?",
            ("attributes" in stale, json.dumps(summary), current["number"]),
        )
    if "matcher" in stale:
        db.execute("INSERT INTO models VALUES ('matcher', 1, NULL, 1, 1, '{}')")
    _register_exports(db, notes, [state["run"] for state in runs.values() if state])


def _register_exports(db: sqlite3.Connection, notes: dict[str, Any], runs: list[State]) -> None:
    def register(path: str, uid: str | None, contents: list[str]) -> None:
        faces = bytes.fromhex("".join(content[:16] for content in contents))
        db.execute(
            "INSERT INTO exports VALUES (?, ?, ?, ?)",
            (path, "model" if uid else "faces", uid, faces),
        )

    def hashes_until(newest: int) -> list[str]:
        return [row[0] for row in db.execute("SELECT sha256 FROM images WHERE id <= ?", (newest,))]

    # What an export holds was not noted, only that it has no image that is newer than itself.
    for path, newest in (notes.get("exports") or {}).items():
        register(path, None, hashes_until(newest))
    learnt = {run["uid"]: run["photos"]["contents"].reshape(-1, 32) for run in runs}
    for path, uid in (notes.get("model_exports") or {}).items():
        known = [row.tobytes().hex() for row in learnt.get(uid, ())]
        register(path, uid, known if uid in learnt else hashes_until(2**62))


def _first_run(
    db: sqlite3.Connection, folder: Path, notes: dict[str, Any], in_place: bool
) -> dict[str, Any] | None:
    """Gather into one file what format 1 kept in the database and beside the model.

    If this is interrupted, the file that it wrote is known by its uid, and written again.
    """
    state = _state(folder / _MODEL)
    if not state or state["run"]["uid"] != uid_of(state):
        return None
    run, number = state["run"], 1
    if list(notes["attribute_training"]["attributes"]) != state["names"]:
        return None
    own = {key: run["training"][key] for key in ("date", "finder")} | {"run": number}
    notes["attribute_training"] |= own
    parts = {
        name: [f"{run['uid'][:8]} {row} {side}" for side in ("train", "test")]
        for row, name in enumerate(state["names"])
    }
    db.executemany(
        """
        REPLACE INTO run_predictions SELECT image_id, ?, value, score, suspect
        FROM predictions WHERE attribute = ? AND held_out = ?
        """,
        ((part, name, side) for name, both in parts.items() for side, part in enumerate(both)),
    )
    queries = {
        "contents": f"SELECT sha256 FROM images WHERE id IN ({_LEARNT}) OR kept_id IN ({_LEARNT})",
        "fingerprints": f"SELECT hex(fingerprint) FROM fingerprints WHERE image_id IN ({_LEARNT})",
    }
    for kind, query in queries.items():
        text = "".join(sorted(row[0] for row in db.execute(query)))
        run["photos"][kind] = np.frombuffer(bytes.fromhex(text), np.uint8)
    with suppress(OSError):
        card = (folder / _CARD).read_text("utf-8", "replace")
        run["card"] = card if run["card"].partition("\n")[0] in card[:4096] else run["card"]
    training = notes["attribute_training"] | {"card": ""}
    run |= {"training": training, "parts": parts, "tally": notes.get("trained_on") or {}}
    if in_place:
        (runs := folder / "attribute-runs").mkdir(mode=0o700, exist_ok=True)
        with replacing(runs / str(number) / _CARD) as file:
            file.write(run["card"].encode())
        for path in runs / str(number) / _MODEL, folder / _MODEL:
            save_state(path, {key: value for key, value in state.items() if key != "format"})
    return {"uid": run["uid"], "number": number, "parts": parts}


def _state(path: Path) -> State | None:
    try:
        state = load_model_file(path)
    except (OSError, CurateError):
        return None
    return state if "run" in state else None
