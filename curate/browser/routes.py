"""The page's HTTP routes. Each decision is a call of the function that the command line uses."""

import mimetypes
from typing import Any

from flask import Flask, Response, abort, request
from pydantic import BaseModel, StrictBool, TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException

import curate
from curate.browser import cards
from curate.browser.access import guard
from curate.browser.lessons import Lessons
from curate.browser.listing import PAGE, Cursor, Filters, Listing
from curate.browser.pictures import KINDS, picture_of
from curate.browser.teaching import add_teaching
from curate.common.bars import Cause
from curate.corpus.readiness import crawled_attributes
from curate.corpus.records import label_counts
from curate.db import Row
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_GROUPS_A_PAGE, _NAMED_IN_HISTORY = 30, 3
_LARGEST_REQUEST = 64_000_000
_CURSOR = TypeAdapter(Cursor)


class _Chosen(BaseModel):
    ids: list[str]


class _Labelling(BaseModel):
    """`seen` is whether each of the faces has been on the screen."""

    attribute: str
    value: StrictBool | None
    seen: bool


class _Erasing(BaseModel):
    dry_run: bool


def create_app(workspace: Workspace, listing: Listing, lessons: Lessons, token: str) -> Flask:
    # Windows' registry may call a script plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    app.json.sort_keys = False  # type: ignore[attr-defined]
    guard(app, token)
    _explain_errors(app)
    _add_reading(app, workspace, listing)
    _add_deciding(app, workspace)
    add_teaching(app, workspace, lessons)
    return app


def _add_reading(app: Flask, workspace: Workspace, listing: Listing) -> None:
    # Chosen once, so that a crawl never changes what the Yes button means.
    topic = _likeliest_topic(workspace)

    def filters() -> Filters:
        return Filters.model_validate({name: text for name, text in request.args.items() if text})

    def record(id_: str) -> Row:
        rows = workspace.db.browsing.records([id_])
        return rows[0] if rows else abort(404, "That record is no longer in the corpus.")

    @app.get("/")
    def index() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/corpus")
    def corpus() -> dict[str, Any]:
        """Asked every few seconds. `version` changes whenever the corpus does."""
        catalogue = workspace.catalogue
        return {
            "name": workspace.root.name,
            "version": workspace.db.browsing.version().change,
            "attributes": {name: a.definition for name, a in catalogue.items()},
            "teachable": {
                n: catalogue.question(n) for n, a in catalogue.items() if not a.sensitive
            },
            "topic": topic,
            "rankable": listing.rankings.offered(),
            "problem": listing.rankings.problem,
            "trained": listing.rankings.trained(),
        }

    @app.get("/api/page")
    def page() -> dict[str, Any]:
        wanted, cursor = filters(), request.args.get("after")
        after = _CURSOR.validate_json(cursor) if cursor else None
        if wanted.view == "duplicates":
            ids, after = listing.page(wanted, after, _GROUPS_A_PAGE)
            return {"groups": cards.groups(workspace, ids), "after": after}
        ids, after = listing.page(wanted, after, PAGE)
        return {"tiles": cards.tiles(workspace, ids), "after": after}

    @app.get("/api/counts")
    def counts() -> dict[str, Any]:
        return listing.counts(filters())

    @app.get("/api/ids")
    def all_ids() -> list[str]:
        return listing.page(filters(), most=None)[0]

    @app.post("/api/tiles")
    def tiles() -> list[cards.Card]:
        return cards.tiles(workspace, _Chosen.model_validate(request.json).ids)

    @app.get("/api/records/<id_>")
    def detail(id_: str) -> cards.Card:
        return cards.detail(workspace, record(id_))

    @app.get(f"/pictures/<id_>/<any({', '.join(KINDS)}):kind>")
    def picture(id_: str, kind: str) -> Response:
        jpeg = picture_of(workspace, record(id_), kind)
        return Response(jpeg or abort(404, "It has no picture to show."), mimetype="image/jpeg")

    @app.route("/api/rankings/<path:attribute>", methods=["GET", "POST"])
    def ranking(attribute: str) -> dict[str, Any]:
        if request.method == "POST":
            return vars(listing.rankings.start(attribute, listing.kept_faces()))
        return vars(listing.rankings.progress(attribute))


def _likeliest_topic(workspace: Workspace) -> str | None:
    """The attribute to label at first: one that was crawled for, or else has most labels."""
    counts, wanted = label_counts(workspace), crawled_attributes(workspace)
    return max(
        counts, key=lambda n: (n in wanted, counts[n].from_keywords, counts[n].yes), default=None
    )


def _add_deciding(app: Flask, workspace: Workspace) -> None:
    def existing() -> list[str]:
        """Only record ids: these functions would also take a folder, or nothing to mean all."""
        chosen = _Chosen.model_validate(request.json)
        ids = [row["id"] for row in workspace.db.records.of(chosen.ids)]
        if not ids:
            raise CurateError("None of those records is in the corpus now.")
        return ids

    @app.post("/api/keep")
    def keep() -> dict[str, Any]:
        # `keep` would restore a lone marked face, which the page shows only in a view of its own.
        records = workspace.db.records.of(existing())
        if all(record["cause"] == Cause.MARKED for record in records):
            raise CurateError("An annotator marked it. Restore it under Marked for removal.")
        return vars(curate.keep(workspace, [record["id"] for record in records]))

    @app.post("/api/exclude")
    def exclude() -> dict[str, Any]:
        return vars(curate.exclude_faces(workspace, existing()))

    @app.post("/api/restore")
    def restore() -> dict[str, Any]:
        return vars(curate.restore_marked(workspace, existing()))

    @app.post("/api/label")
    def label() -> dict[str, Any]:
        asked = _Labelling.model_validate(request.json)
        ids = existing()
        return vars(curate.label(workspace, ids, asked.attribute, asked.value, seen=asked.seen))

    @app.post("/api/erase")
    def erase() -> dict[str, Any]:
        asked = _Erasing.model_validate(request.json)
        return vars(curate.erase_marked(workspace, existing(), dry_run=asked.dry_run))

    @app.get("/api/history")
    def history() -> list[dict[str, Any]]:
        """A step's summary outlives `forget`, so names nothing. Its pictures are looked up now."""
        named = workspace.db.browsing.pictures_of_steps(_NAMED_IN_HISTORY + 1)
        return [
            vars(step) | {"pictures": own[:_NAMED_IN_HISTORY], "more": len(own) > _NAMED_IN_HISTORY}
            for step in curate.history(workspace)
            for own in [named.get(step.id, [])]
        ]

    @app.post("/api/undo/<int:step>")
    def undo(step: int) -> dict[str, Any]:
        return vars(curate.undo(workspace, step))


def _explain_errors(app: Flask) -> None:
    def plain(message: str, status: int) -> Response:
        return Response(message, status, mimetype="text/plain")

    @app.errorhandler(CurateError)
    def refused(error: CurateError) -> Response:
        return plain(str(error), 409)

    @app.errorhandler(ValidationError)
    def malformed(error: ValidationError) -> Response:
        first = error.errors()[0]
        return plain(f"{'.'.join(map(str, first['loc'])) or 'Request'}: {first['msg']}.", 400)

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Response:
        return plain(str(error.description), error.code or 500)
