"""Choosing the faces of a push, and recording them before any is sent."""

import secrets
from dataclasses import dataclass, replace

import numpy as np

from attributes.measures import MEASURED
from attributes.selection import Pool, choose, looks_of
from curate.classifiers.feature_cache import each_vector
from curate.classifiers.ranking import Ranker, cached_scores
from curate.classifiers.saved import load_attribute_models
from curate.corpus.splits import Placement
from curate.workspace import Workspace
from labelstudio.forms import GRID_SIZE, Form

# The share of a push that is drawn at random from the held-out faces, to test the models.
DRAWN_SHARE = 0.15
# Disputes get at most this share, unless there is nothing else to ask.
_MOST_DISPUTES = 0.25
_HUMAN = ("annotator", "correction")


@dataclass(frozen=True)
class _Face:
    """A face and its label. It `can_test` if it is held out, and was not picked for its looks."""

    id: int
    held_out: bool
    can_test: bool
    value: float
    origin: str | None
    disputed: bool
    suspect: bool
    asked_alone: bool


def plan_tasks(
    workspace: Workspace,
    server: str,
    attribute: str,
    limit: int,
    form: Form,
    placements: dict[int, Placement],
) -> None:
    """Add planned tasks for up to `limit` faces that are not out for review."""
    db = workspace.db
    earlier = db.reviews.count_tasks(attribute)
    random = np.random.default_rng([earlier, *attribute.encode()])
    faces = _available(workspace, attribute, placements)
    # A held-out face is never picked for what a keyword or a model says of it.
    disputes = [
        face.id
        for face in faces
        if face.disputed and not face.asked_alone and (face.origin in _HUMAN or not face.held_out)
    ]
    unanswered = [face for face in faces if face.origin not in _HUMAN]
    room = max(int(_MOST_DISPUTES * limit), limit - len(unanswered), 1)
    disputes = disputes[:room]
    alone = set(disputes)
    unanswered = [face for face in unanswered if face.id not in alone]
    training = [face for face in unanswered if not face.held_out]
    held_out = [
        unanswered[i] for i in random.permutation(len(unanswered)) if unanswered[i].held_out
    ]

    wanted = limit - len(disputes)
    untested = [face for face in held_out if face.can_test and face.origin != "table"]
    useful = sum(face.origin != "table" or face.suspect for face in training)
    drawn = untested[: min(max(round(DRAWN_SHARE * limit), wanted - useful), wanted)]
    picks = choose(_pool(workspace, attribute, training), wanted - len(drawn), random)
    rest = [face for face in held_out if not face.can_test or face.origin == "table"]
    rest.sort(key=lambda face: face.origin == "table")
    chosen = [*drawn, *(training[pick] for pick in picks), *rest][:wanted]

    # Shuffled, so that a tile's place tells nothing of why it is there.
    tiles = [(chosen[i].id, chosen[i].can_test) for i in random.permutation(len(chosen))]
    size = GRID_SIZE if form == "grid" else 1
    screens = [(form, tiles[start : start + size]) for start in range(0, len(tiles), size)]
    with db.transaction():
        for kind, shown in [*screens, *(("face", [(image_id, False)]) for image_id in disputes)]:
            db.reviews.add_task(secrets.token_hex(10), server, attribute, kind, shown)


def _available(
    workspace: Workspace, attribute: str, placements: dict[int, Placement]
) -> list[_Face]:
    reviews = workspace.db.reviews
    out, alone = reviews.out_for_review(attribute), reviews.asked_alone(attribute)
    labels = {row[0]: tuple(row)[1:] for row in reviews.label_states(attribute)}
    held_out = {image_id for image_id, placed in placements.items() if placed.held_out}
    # Faces that a crawl picked for their looks are no fair test, but are better than none.
    testers = held_out - workspace.db.searches.screened_images() or held_out
    faces = []
    for image_id, placed in placements.items():
        value, origin, disputed, suspect = labels.get(image_id, (None, None, False, False))
        if image_id not in out:
            claim = np.nan if value is None else value
            flags = bool(disputed), bool(suspect), image_id in alone
            faces.append(
                _Face(image_id, placed.held_out, image_id in testers, claim, origin, *flags)
            )
    return faces


def _pool(workspace: Workspace, attribute: str, faces: list[_Face]) -> Pool:
    claims = np.array([face.value for face in faces], float)
    settled = np.array([face.origin == "table" for face in faces], bool)
    suspects = np.array([face.suspect for face in faces], bool)
    pool, ids = Pool(claims, settled, suspects), [face.id for face in faces]
    models = load_attribute_models(workspace)
    if ids and models and attribute in models.names and models.recipe.finder == workspace.finder:
        model, chances, looks = models.only([attribute]), [], []
        for vector in each_vector(workspace, ids, models.recipe):
            chances.append(model.probabilities(model.scores(vector))[0])
            looks.append(looks_of(vector))
        return replace(pool, chances=np.array(chances), looks=np.array(looks))
    if attribute not in MEASURED:
        return pool
    # Faces that a table labels come last whatever they look like, so they need not be read.
    measures = np.full(len(ids), np.nan)
    unsettled = np.array(ids, int)[~settled].tolist()
    measures[~settled] = cached_scores(workspace, Ranker(attribute), unsettled)
    return replace(pool, measures=measures)
