"""What the page is told of a record: a little for its tile, and everything for its detail view."""

import json
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

from curate.browser.pictures import can_be_shown, can_be_shown_whole
from curate.common.bars import Cause
from curate.common.names import is_url
from curate.common.statements import UNSURE, Channel
from curate.corpus.decisions import verdict_on
from curate.corpus.stacks import Stack
from curate.db import Row
from curate.reports.drawing import outlines, stored_landmarks
from curate.workspace import Workspace

Card = dict[str, Any]

_MOST_COPIES = 200
_ON_A_TILE = ("id", "source", "title", "status", "reason", "width", "height")
_IN_DETAIL = ("creator", "licence", "provider", "query", "subject", "added_at", "format", "side")


def tiles(workspace: Workspace, ids: list[str]) -> list[Card]:
    """In the order of the ids, without those that no longer exist."""
    rows = {row["id"]: row for row in workspace.db.browsing.records(ids)}
    return _tiles(workspace, [rows[id_] for id_ in ids if id_ in rows])


def groups(workspace: Workspace, ids: list[str]) -> list[list[Card]]:
    """Each of these kept records, followed by its duplicates."""
    faces = {row["id"]: row["kept_id"] for row in workspace.db.browsing.records(ids)}
    return [_copies(workspace, faces[id_]) for id_ in ids if faces.get(id_)]


def detail(workspace: Workspace, record: Row) -> Card:
    face = record["kept_id"] or record["image_id"]
    statements = _statements(workspace, face) if face else []
    # A minor's page is not linked, since it would show the picture.
    links = () if record["cause"] == Cause.MINOR else ("source", "landing_page", "licence_url")
    return {
        **_tiles(workspace, [record])[0],
        **{name: record[name] for name in _IN_DETAIL},
        "links": {name: record[name] for name in links if _is_web_link(record[name])},
        "measures": _measures(workspace, record),
        "landmarks": _landmarks(workspace, record),
        "statements": [row for row in statements if row["attribute"] in workspace.catalogue],
        "copies": _copies(workspace, record["kept_id"]) if record["kept_id"] else [],
    }


def _statements(workspace: Workspace, face: int) -> list[Card]:
    """The claims that stand, the answers, and then the user's own corrections, oldest first."""
    db = workspace.db
    stack = verdict_on(workspace, db.clusters.ids([face])).stacks.get(face, Stack())
    tables, times = db.sightings.tables(), {step["id"]: step["made_at"] for step in db.steps.all()}
    said = [
        {
            "attribute": word.attribute,
            "origin": word.origin,
            "witness": tables.get(word.voice, word.voice) if word.voice else None,
            "value": None if word.value == UNSURE else word.value,
            "time": None if word.voice else times.get(word.step_id),
            "counts": True,
            "imported": word.channel != Channel.HERE,
        }
        for word in stack.said
    ]
    claims = list({tuple(card.values()): card for card in said if card["witness"]}.values())
    return [*claims, *map(dict, db.browsing.answers(face)), *(c for c in said if not c["witness"])]


def _copies(workspace: Workspace, kept_id: int) -> list[Card]:
    return _tiles(workspace, workspace.db.browsing.copies(kept_id, _MOST_COPIES))


def _tiles(workspace: Workspace, records: list[Row]) -> list[Card]:
    faces = [record["kept_id"] or record["image_id"] for record in records]
    labels: dict[int, dict[str, tuple]] = defaultdict(dict)
    for row in workspace.db.labels.of_images(faces):
        labels[row["image_id"]][row["attribute"]] = row["value"], row["origin"], row["disputed"]
    return [
        {
            **{name: record[name] for name in _ON_A_TILE},
            "shown": can_be_shown(record),
            "eye_distance": json.loads(record["measures"] or "{}").get("eye_distance"),
            "labels": labels[face],
        }
        for record, face in zip(records, faces, strict=True)
    ]


def _is_web_link(text: str | None) -> bool:
    try:
        return bool(text and is_url(text) and urlsplit(text).hostname)
    except ValueError:
        return False


def _measures(workspace: Workspace, record: Row) -> list[Card]:
    limits = workspace.settings.quality.for_finder(record["finder"])
    measures = json.loads(record["measures"] or "{}")
    fields = type(limits).model_fields
    meanings = {setting.partition("_")[2]: field.description for setting, field in fields.items()}
    return [
        {"name": name, "meaning": meanings.get(name, ""), "value": value}
        | {bound: getattr(limits, f"{bound}_{name}", None) for bound in ("min", "max")}
        for name, value in measures.items()
        if value is not None
    ]


def _landmarks(workspace: Workspace, record: Row) -> Card | None:
    image = workspace.db.images.get(record["image_id"]) if can_be_shown_whole(record) else None
    if not (face := stored_landmarks(image) if image else None):
        return None
    return {
        "points": face[1].round(1).tolist(),
        "outlines": [line.round(1).tolist() for line in outlines(*face)],
    }
