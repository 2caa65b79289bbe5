"""The routes of the teaching view."""

from dataclasses import asdict
from typing import Any, Literal

from flask import Flask, request
from pydantic import BaseModel, StrictBool

import curate
from curate.browser import cards
from curate.browser.lessons import Lessons
from curate.corpus.label import label_each
from curate.corpus.own_attributes import define_attribute
from curate.corpus.readiness import USABLE, judge_trained, trained_attributes
from curate.corpus.records import FEWEST_LABELS
from curate.workspace import Workspace
from data_manifests.attributes import Region


class _Wanted(BaseModel):
    kind: Literal["learn", "test", "check"] = "learn"


class _Answers(BaseModel):
    """By record id. None is "can't tell"."""

    answers: dict[str, StrictBool | None]


class _Definition(BaseModel):
    name: str
    definition: str
    region: Region = "eyes"


def add_teaching(app: Flask, workspace: Workspace, lessons: Lessons) -> None:
    def named(attribute: str) -> str:
        return workspace.catalogue.resolve(attribute)

    def kept_model(name: str) -> dict[str, Any] | None:
        """As `status` sees it."""
        if not (trained := trained_attributes(workspace).get(name)):
            return None
        judged, accuracy = judge_trained(trained)
        learnt = {"yes": trained["positives"], "no": trained["negatives"]}
        return {"accuracy": accuracy, "verdict": asdict(judged), "rule": USABLE, **learnt}

    @app.route("/api/lessons/<attribute>", methods=["GET", "POST"])
    def lesson(attribute: str) -> dict[str, Any]:
        name = named(attribute)
        reading = lessons.start(name) if request.method == "POST" else lessons.reading(name)
        running = reading.is_running  # Read first, or the faces could arrive in between.
        return {
            "ready": reading.faces is not None,
            "running": running,
            "done": reading.done,
            "total": reading.total,
            "error": reading.error,
        }

    @app.get("/api/lessons/<attribute>/standing")
    def standing(attribute: str) -> dict[str, Any]:
        name = named(attribute)
        return asdict(lessons.lesson(name).standing()) | about(name)

    def about(name: str) -> dict[str, Any]:
        running = lessons.reading(name).is_running
        return {"kept": kept_model(name), "fewest_to_train": FEWEST_LABELS, "reading": running}

    @app.post("/api/lessons/<attribute>/screen")
    def screen(attribute: str) -> dict[str, Any]:
        name, kind = named(attribute), _Wanted.model_validate(request.json).kind
        own = lessons.lesson(name)
        # Before the draw, whose faces have no answer yet.
        stands = asdict(own.standing()) | about(name)
        questions = {"learn": own.to_learn, "test": own.to_test, "check": own.to_check}[kind]()
        records = workspace.db.scores.records(question.image_id for question in questions)
        guesses = {records[q.image_id][0]: q.guess for q in questions if q.image_id in records}
        tiles = cards.tiles(workspace, list(guesses))
        faces = [tile | {"guess": guesses[tile["id"]]} for tile in tiles]
        return {"faces": faces, "standing": stands}

    @app.post("/api/lessons/<attribute>/answers")
    def answers(attribute: str) -> dict[str, Any]:
        given = _Answers.model_validate(request.json).answers
        return vars(label_each(workspace, attribute, given))

    @app.post("/api/train")
    def train() -> dict[str, Any]:
        training = curate.train_attributes(workspace)
        return {"run": training.run, "fitted": training.fitted, "skipped": training.skipped}

    @app.post("/api/attributes")
    def define() -> dict[str, Any]:
        asked = _Definition.model_validate(request.json)
        return {"name": define_attribute(workspace, asked.name, asked.definition, asked.region)}
