"""Drawing the held-out faces whose answers test an attribute's model."""

from collections.abc import Collection, Mapping

import numpy as np

from attributes.sampling import draw, interest, rough_probabilities
from curate.classifiers.labels import by_table, label_columns
from curate.classifiers.ranking import cached_scores, ranker_for
from curate.corpus.records import ORIGINS
from curate.corpus.splits import Placement
from curate.workspace import Workspace


def draw_together(
    workspace: Workspace,
    count: int,
    placements: dict[int, Placement],
    busy: Mapping[str, Collection[int]],
) -> list[int]:
    """Up to `count` images for each attribute in `busy`, none of them among its own busy ones.

    They are drawn by the attribute's model, or else by its measure, or else at random. A sensitive
    attribute has neither, since the stored chances would give its predictions away.

    The draws share one set of interests and random numbers, so mostly fall on the same faces.
    """
    images = testable_faces(workspace, placements)
    if count <= 0 or not len(images):
        return []
    each = [_probabilities(workspace, attribute, images) for attribute in busy]
    interests = np.mean([np.ones(len(images)) if p is None else interest(p) for p in each], axis=0)
    earlier = sum(len(workspace.db.scores.drawn(attribute)) for attribute in busy)
    seed = [earlier, len(images), *"+".join(busy).encode()]
    drawn = (draw_among(workspace, a, count, images, interests, busy[a], seed) for a in busy)
    return list(dict.fromkeys(image for own in drawn for image in own))


def _probabilities(workspace: Workspace, attribute: str, images: np.ndarray) -> np.ndarray | None:
    ranker = ranker_for(workspace, attribute) if len(images) else None
    if not ranker:
        return None
    scores = np.nan_to_num(cached_scores(workspace, ranker, images.tolist()))
    model = ranker.models and ranker.models.only([attribute])
    return model.probabilities(scores) if model else rough_probabilities(scores)


def testable_faces(workspace: Workspace, placements: dict[int, Placement]) -> np.ndarray:
    """Faces that a crawl picked for their looks are no fair test, but are better than none."""
    held_out = [image for image, placed in placements.items() if placed.held_out]
    screened = workspace.db.searches.screened_images()
    return np.array([image for image in held_out if image not in screened] or held_out, int)


def draw_among(
    workspace: Workspace,
    attribute: str,
    count: int,
    images: np.ndarray,
    interests: np.ndarray,
    busy: Collection[int] = (),
    seed: list[int] | None = None,
) -> list[int]:
    """Up to `count` of these images, by their interests. Whoever answers, the answer counts.

    Faces that were drawn before and have no answer yet come first.
    """
    db = workspace.db
    with db.transaction():
        _, origins, fair = label_columns(workspace, attribute, images)
        unanswered = (origins <= ORIGINS.index("keyword")) & ~np.isin(images, list(busy))
        stored, was_drawn = _stored(workspace, attribute, images)
        chances, drawn = stored.copy(), was_drawn.copy()
        if (lacking := count - (drawn & unanswered).sum()) > 0 and unanswered.any():
            open_ = ~by_table(origins, fair)
            if not stored.any():  # Answers about faces that were drawn at random are a first draw.
                chances[open_], drawn = fair[open_].mean(), fair & open_
            random = np.random.default_rng(seed or [drawn.sum(), len(images), *attribute.encode()])
            columns = chances[open_], drawn[open_], interests[open_], unanswered[open_]
            chances[open_], drawn[open_] = draw(*columns, lacking, random)
            changed = (chances != stored) | (drawn != was_drawn)
            rows = (column[changed].tolist() for column in (images, chances, drawn))
            db.scores.store_draws(attribute, zip(*rows, strict=True))
    waiting = [*images[was_drawn & unanswered], *images[drawn & ~was_drawn & unanswered]]
    return list(map(int, waiting[: max(count, 0)]))


def _stored(
    workspace: Workspace, attribute: str, images: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    faces, chances, drawn = map(np.array, workspace.db.scores.draws(attribute))
    table = np.zeros((2, int(max(images.max(initial=0), faces.max(initial=0))) + 1))
    for row, values in zip(table, (chances, drawn), strict=True):
        np.maximum.at(row, faces.astype(int), values)
    return table[0, images], table[1, images] == 1
