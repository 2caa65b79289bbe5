"""Laying the faces of a push out on screens, and recording them before any is sent."""

import math
import secrets
from collections.abc import Sequence

import numpy as np

from curate.review.choosing import Chosen
from curate.workspace import Workspace
from labelstudio.forms import EXAMPLE_PLACES, MOST_QUESTIONS, QUESTION_STEP, Form, faces_a_screen


def plan_screens(
    workspace: Workspace,
    server: str,
    chosen: Chosen,
    form: Form,
    overlap: float,
    random: np.random.Generator,
) -> None:
    """`overlap` is the share of the screens that two people get."""
    reviews = workspace.db.reviews
    with workspace.db.transaction():
        for names in question_sets([name for name, own in chosen.first.items() if own], form):
            topic, asked = "+".join(names), {name: set(chosen.first[name]) for name in names}
            # Shuffled, so that a face's place tells nothing of why it is there.
            faces = random.permutation(sorted(set().union(*asked.values()))).tolist()
            size, earlier = faces_a_screen(form, len(names)), reviews.count_screens(topic, form)
            for number, start in enumerate(range(0, len(faces), size), earlier):
                shown = list(enumerate(faces[start : start + size]))
                tiles = {
                    name: {n * QUESTION_STEP + place: f for place, f in shown if f in asked[name]}
                    for n, name in enumerate(names)
                }
                # Evenly spread, so that a team that stops early has its share of them too.
                doubled = int(overlap * (number + 1) + 0.5) - int(overlap * number + 0.5)
                reviews.add_screen(secrets.token_hex(10), server, form, tiles, 1 + doubled)
            _add_examples(workspace, names)
        for name, faces in chosen.second.items():
            for face in faces:
                key = secrets.token_hex(10)
                reviews.add_screen(key, server, "face", {name: {0: face}}, second_opinion=True)


def question_sets(names: Sequence[str], form: Form) -> list[list[str]]:
    """The attributes that share a screen: as few sets as the form allows, of nearly equal size."""
    sets = math.ceil(len(names) / (MOST_QUESTIONS if form == "grid" else 1))
    return [part.tolist() for part in np.array_split([*names], sets)] if names else []


def _add_examples(workspace: Workspace, names: list[str]) -> None:
    """Show the user's own examples of a yes. Nobody is made to stand for an ethnicity."""
    reviews = workspace.db.reviews
    for n, name in enumerate(names):
        if not workspace.catalogue[name].sensitive:
            positions = [n * QUESTION_STEP + place for place in EXAMPLE_PLACES]
            examples = reviews.confirmed_examples(name, len(positions))
            reviews.add_examples("+".join(names), name, zip(positions, examples, strict=False))
