"""Teaching one attribute: what the labels so far have taught, and which faces to ask about next.

A lesson holds no answer of its own. It is worked out from the workspace's labels each time, so an
undo, another window or a pull from Label Studio needs no special care.
"""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from attributes.accuracy import Rates, measure_rates
from attributes.learner import FEWEST_EXAMPLES, Learner, can_learn, first_faces
from attributes.sampling import interest
from attributes.training import ORIGIN_WEIGHTS
from curate.classifiers.draws import draw_among
from curate.classifiers.labels import label_columns, weights_in_test
from curate.classifiers.lesson_faces import Faces
from curate.corpus.readiness import PLENTY, Verdict, verdict
from curate.corpus.records import FEWEST_LABELS, ORIGINS
from curate.workspace import Workspace

GUESSES, TESTS = 24, 6
_KEYWORD, _TABLE = ORIGINS.index("keyword"), ORIGINS.index("table")


@dataclass(frozen=True)
class Question:
    """`guess` is the model's or, about a likely slip, the standing label. A test face has none."""

    image_id: int
    guess: bool | None


@dataclass(frozen=True)
class Standing:
    """Where a lesson stands.

    Attributes
    ----------
    yes, no, tests
        The verified labels that it learns from, and those that test it.
    needs_examples
        How many more yeses it takes before there is a model.
    accuracy, verdict
        Of the light model that learns between screens.
    slips
        How many answers it strongly contradicts.
    to_learn, to_test
        How many faces are left that could teach it, and that could test it.
    can_train
        Whether `train_attributes` would fit a model.
    """

    yes: int
    no: int
    tests: int
    needs_examples: int
    accuracy: Rates | None
    verdict: Verdict | None
    slips: int
    to_learn: int
    to_test: int
    can_train: bool


class Lesson:
    def __init__(self, workspace: Workspace, attribute: str, faces: Faces) -> None:
        self._workspace, self._attribute, self._faces = workspace, attribute, faces
        db = workspace.db
        # Faces may have been excluded, erased or moved to the other side since they were read.
        changes = db.browsing.changes(faces.version, db.browsing.version())
        changed = list(changes.images) if changes else faces.images.tolist()
        sides = db.scores.sides(changed)
        rows = np.flatnonzero(np.isin(faces.images, changed))
        same_side = [sides.get(faces.images[row]) == faces.sides[row] for row in rows]
        self._present = np.ones(len(faces.images), bool)
        self._present[rows] = same_side
        self.is_outdated = changes is None or len(sides) > sum(same_side)

        values, self._origins, self._drawn = label_columns(workspace, attribute, faces.images)
        self._values, self._known = values == 1, (values >= 0) & self._present
        self._answered = self._origins > _KEYWORD
        self._free = self._present & ~faces.held_out & ~self._answered
        labelled = np.flatnonzero(self._known & ~faces.held_out)
        # People's answers come first, and only so many of a large table's or crawl's are needed.
        self._taught = labelled[np.argsort(-self._origins[labelled], kind="stable")][:PLENTY]
        self._learner = None
        if can_learn(self._values[self._taught]):
            trust = np.array([ORIGIN_WEIGHTS[origin] for origin in ORIGINS])[self._origins]
            own = (column[self._taught] for column in (faces.points, self._values, trust))
            self._learner = Learner(*own, population=faces.points[faces.general])  # type: ignore[misc]

    def standing(self) -> Standing:
        faces, learner = self._faces, self._learner
        held_out = faces.held_out & self._present
        chances = self._workspace.db.scores.drawn(self._attribute)
        weights = weights_in_test(faces.images, held_out, self._origins, self._drawn, chances)
        tests = np.flatnonzero(self._known & (weights > 0))
        answers = self._values[self._known & self._answered & ~faces.held_out]
        accuracy = judged = None
        if learner:
            scores = learner.log_odds(faces.points[tests]) - learner.threshold
            people = faces.people[tests]
            accuracy = measure_rates(scores, self._values[tests], people, 0, weights[tests])
            figures = asdict(accuracy) if accuracy else None
            judged = verdict(figures, len(answers), learner.expected_gain())
        return Standing(
            yes=int(answers.sum()),
            no=int((~answers).sum()),
            tests=len(tests),
            needs_examples=max(FEWEST_EXAMPLES - int(self._values[self._taught].sum()), 0),
            accuracy=accuracy,
            verdict=judged,
            slips=len(self._slips),
            to_learn=int(self._free.sum()),
            to_test=int((faces.testable & self._present & ~self._answered).sum()),
            can_train=bool(
                np.bincount(self._values[self._taught], minlength=2).min() >= FEWEST_LABELS
            ),
        )

    def to_learn(self) -> list[Question]:
        """The faces that would teach it most, the likeliest first, and then a few test faces."""
        faces, learner, free = self._faces, self._learner, self._free
        if learner:
            rows = learner.choose(faces.points, free, GUESSES)
            scores = learner.log_odds(faces.points[rows]) - learner.threshold
            rows, guesses = rows[np.argsort(-scores)], np.sort(scores)[::-1] > 0
        else:
            random = np.random.default_rng([self._answered.sum(), *self._attribute.encode()])
            rows, guesses = first_faces(faces.measures, free, GUESSES, random)
        tests = self.to_test(TESTS if len(rows) else GUESSES + TESTS)
        return self._questions(rows, guesses) + tests

    def to_test(self, count: int = GUESSES + TESTS) -> list[Question]:
        """None until there is a model to draw them by. Their order says nothing of their scores."""
        faces, learner = self._faces, self._learner
        rows = np.flatnonzero(faces.testable & self._present)
        if not learner or not len(rows):
            return []
        wanted = interest(expit(learner.log_odds(faces.points[rows])))
        drawn = draw_among(self._workspace, self._attribute, count, faces.images[rows], wanted)
        return [Question(image, None) for image in drawn]

    def to_check(self) -> list[Question]:
        """The answers that it most strongly contradicts, the yeses first."""
        rows = self._slips[: GUESSES + TESTS]
        rows = rows[np.argsort(~self._values[rows], kind="stable")]
        return self._questions(rows, self._values[rows])

    @cached_property
    def _slips(self) -> np.ndarray:
        faces, learner = self._faces, self._learner
        if not learner:
            return np.zeros(0, int)
        log_odds = learner.log_odds(faces.points)
        log_odds[self._taught] = learner.unseen_log_odds()
        by_people = self._known & (self._origins > _TABLE)
        rows = np.flatnonzero(by_people & learner.contradicts(log_odds, self._values))
        rows = rows[np.argsort(-np.abs(log_odds[rows]))]
        confirmed = self._workspace.db.scores.confirmed(faces.images[rows].tolist())
        labels = ((faces.images[row], self._attribute, self._values[row]) for row in rows)
        return rows[np.array([label not in confirmed for label in labels], bool)]

    def _questions(self, rows: np.ndarray, guesses: np.ndarray) -> list[Question]:
        return list(map(Question, self._faces.images[rows].tolist(), guesses.tolist()))
