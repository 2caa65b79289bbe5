"""Drawing the held-out faces whose answers test an attribute's model."""

from collections.abc import Collection

import numpy as np

from attributes.sampling import draw, interest, rough_probabilities
from curate.classifiers.labels import by_table, label_columns
from curate.classifiers.ranking import cached_scores, ranker_for
from curate.corpus.records import ORIGINS
from curate.corpus.splits import Placement
from curate.workspace import Workspace


def draw_test_faces(
    workspace: Workspace,
    attribute: str,
    count: int,
    placements: dict[int, Placement],
    busy: Collection[int] = (),
) -> list[int]:
    """Up to `count` images to ask about, none of them `busy`. Whoever answers, the answer counts.

    They are drawn by the attribute's model, or else by its measure, or else at random. A sensitive
    attribute has neither, since the stored chances would give its predictions away.
    """
    images = testable_faces(workspace, placements)
    probabilities = None
    if len(images) and count > 0 and (ranker := ranker_for(workspace, attribute)):
        scores = np.nan_to_num(cached_scores(workspace, ranker, images.tolist()))
        model = ranker.models and ranker.models.only([attribute])
        probabilities = model.probabilities(scores) if model else rough_probabilities(scores)
    return draw_among(workspace, attribute, count, images, probabilities, busy)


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
    probabilities: np.ndarray | None,
    busy: Collection[int] = (),
) -> list[int]:
    """As `draw_test_faces`. Faces that were drawn before and have no answer yet come first."""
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
            random = np.random.default_rng([drawn.sum(), len(images), *attribute.encode()])
            interests = np.ones(len(images)) if probabilities is None else interest(probabilities)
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
