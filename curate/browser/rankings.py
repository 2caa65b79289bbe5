"""Scoring faces for an attribute in the background, since the first time can take minutes."""

import logging
import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from curate.browser.columns import Column
from curate.workspace import Workspace
from data_manifests.errors import CurateError

# After each batch, the page can show the best faces so far.
_BATCH = 2_000


@dataclass(frozen=True)
class Progress:
    """`usable` faces of the `done` ones already have their place in the order.

    `by` is "model" or "measure", and `trained` tells the training that the scores are of.
    """

    running: bool
    done: int
    usable: int
    total: int
    error: str | None
    by: str | None
    trained: str | None


@dataclass
class _Ranking:
    stamp: tuple
    by: str | None = None
    scores: Column = field(default_factory=lambda: Column(float, np.nan))
    tried: Column = field(default_factory=lambda: Column(bool, False))
    job: Future | None = None
    done: int = 0
    usable: int = 0
    total: int = 0


class Rankings:
    """Safe to share between threads. `problem` says why nothing is offered, if that is so."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.problem: str | None = None
        self._rankings: dict[str, _Ranking] = {}
        self._offered: tuple[tuple, dict[str, str]] = (), {}
        self._lock, self._closed = threading.Lock(), False
        self._worker = ThreadPoolExecutor(1, "ranking")

    def offered(self) -> dict[str, str]:
        """The attributes that can be ranked, each by a "model" or a "measure"."""
        from curate.classifiers.ranking import ranker_for

        if self._offered[0] != (stamp := self._stamp()):
            try:
                rankers = {n: ranker_for(self._workspace, n) for n in self._workspace.catalogue}
                self.problem = None
            except CurateError as error:  # Models that cannot be loaded must not close the page.
                rankers, self.problem = {}, f"Faces cannot be ranked now. {error}"
            self._offered = stamp, {name: r.by for name, r in rankers.items() if r}
        return self._offered[1]

    def start(self, attribute: str, faces: np.ndarray) -> Progress:
        """Score those of the faces that have no score yet, unless that is already under way."""
        self._require_offered(attribute)
        stamp = self._stamp()
        with self._lock:
            ranking = self._rankings.get(attribute)
            if ranking is None or ranking.stamp != stamp:
                ranking = self._rankings[attribute] = _Ranking(stamp, self.offered()[attribute])
            if ranking.job is None or ranking.job.done():
                missing = faces[~ranking.tried.at(faces)].tolist()
                ranking.total = len(faces)
                ranking.done = ranking.usable = len(faces) - len(missing)
                ranking.job = None
                if missing:
                    ranking.job = self._worker.submit(self._score, attribute, ranking, missing)
        return self.progress(attribute)

    def progress(self, attribute: str) -> Progress:
        ranking = self._rankings.get(attribute) or _Ranking(())
        running = bool(ranking.job and not ranking.job.done())
        error = ranking.job.result() if ranking.job and not running else None
        counts, trained = (
            (ranking.done, ranking.usable, ranking.total),
            next(iter(ranking.stamp), None),
        )
        return Progress(running, *counts, error, ranking.by, trained)

    def scores(self, attribute: str, faces: np.ndarray) -> np.ndarray:
        """NaN for a face that has none yet."""
        self._require_offered(attribute)
        with self._lock:
            return (self._rankings.get(attribute) or _Ranking(())).scores.at(faces)

    def trained(self) -> str | None:
        """Changes with the current models, and is None if there are none."""
        file = self._workspace.attributes_file
        return str(file.stat().st_mtime_ns) if file.exists() else None

    def close(self) -> None:
        self._closed = True
        self._worker.shutdown(cancel_futures=True)

    def _require_offered(self, attribute: str) -> None:
        if attribute not in self.offered():
            raise CurateError(
                self.problem
                or f"Faces cannot be ranked by {attribute}: it is sensitive, or has neither a "
                "model nor a built-in measure."
            )

    def _stamp(self) -> tuple:
        """Changes when the scores would."""
        workspace = self._workspace
        return self.trained(), workspace.db.notes.get("finder"), id(workspace.catalogue)

    def _score(self, attribute: str, ranking: _Ranking, faces: list[int]) -> str | None:
        """Returns why it failed, if it did."""
        from curate.classifiers.ranking import scores_of

        def advance(stage: str, done: int, total: int | None) -> None:
            if self._closed:
                raise CancelledError
            ranking.done = ranking.usable + done

        own = Workspace(self._workspace.root, scheduler=self._workspace.scheduler, progress=advance)
        try:
            for start in range(0, len(faces), _BATCH):
                batch = faces[start : start + _BATCH]
                scores = scores_of(own, attribute, batch)
                with self._lock:
                    ranking.scores.put(batch, scores)
                    ranking.tried.put(batch, True)
                    ranking.usable += len(batch)
                advance("", 0, None)
        except (CurateError, CancelledError) as error:
            return str(error)
        except Exception as error:  # The page waits for this thread, so must hear of any failure.
            logging.getLogger(__name__).exception("Ranking by %s failed", attribute)
            return repr(error)
        finally:
            own.close()
        return None
