"""The lessons that are open. Their faces are read in the background, as that can take minutes."""

import logging
import threading
from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from curate.workspace import Workspace
from data_manifests.errors import CurateError

if TYPE_CHECKING:  # They load scikit-learn, which the other views can do without.
    from curate.classifiers.lesson import Lesson
    from curate.classifiers.lesson_faces import Faces


@dataclass
class Reading:
    """`done` and `total` count the faces of the batch that is being measured."""

    key: tuple
    faces: "Faces | None" = None
    thread: threading.Thread | None = None
    done: int = 0
    total: int = 0
    error: str | None = None
    is_dropped: bool = False

    @property
    def is_running(self) -> bool:
        return bool(self.thread and self.thread.is_alive())


class Lessons:
    """Safe to share between threads. One attribute's faces are read at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._readings: dict[str, Reading] = {}
        self._limits = ExitStack()

    def start(self, attribute: str) -> Reading:
        """Read the attribute's faces, or those that are new, unless that is under way."""
        workspace = self._workspace
        if workspace.catalogue[attribute].sensitive:
            raise CurateError(
                f"{attribute} is sensitive, so its predictions are never shown. Label it in the "
                f"Faces view, or with `curate review push {attribute}`."
            )
        key = workspace.finder, workspace.catalogue[attribute].region
        with self._lock:
            reading = self._readings.get(attribute)
            if reading is None or reading.key != key or reading.is_dropped:
                reading = Reading(key, reading.faces if reading and reading.key == key else None)
            for other in self._readings.values():
                other.is_dropped |= other is not reading and other.is_running
            if not reading.is_running:
                before = [own.thread for own in self._readings.values() if own.thread]
                reading.error, arguments = None, (attribute, reading, before)
                reading.thread = threading.Thread(target=self._read, args=arguments, name="lesson")
                reading.thread.start()
            self._readings[attribute] = reading
            return reading

    def reading(self, attribute: str) -> Reading:
        """One that gave way to another window's goes on once that is through."""
        reading, readings = self._readings.get(attribute), list(self._readings.values())
        if reading is None or (reading.is_dropped and not any(own.is_running for own in readings)):
            return self.start(attribute)
        return reading

    def lesson(self, attribute: str) -> "Lesson":
        from curate.classifiers.lesson import Lesson

        reading = self.reading(attribute)
        if reading.faces is None:
            raise CurateError(reading.error or "The faces are still being measured.")
        lesson = Lesson(self._workspace, attribute, reading.faces)
        if lesson.is_outdated:
            self.start(attribute)
        return lesson

    def close(self) -> None:
        with self._lock:
            for reading in self._readings.values():
                reading.is_dropped = True
            for reading in self._readings.values():
                if reading.thread:
                    reading.thread.join()
            self._limits.close()

    def _read(self, attribute: str, reading: Reading, before: list[threading.Thread]) -> None:
        def advance(stage: str, done: int, total: int | None) -> None:
            if reading.is_dropped:
                raise CancelledError
            reading.done, reading.total = done, total or 0

        for thread in before:
            thread.join()
        own = Workspace(self._workspace.root, scheduler=self._workspace.scheduler, progress=advance)
        try:
            from threadpoolctl import threadpool_limits

            from curate.classifiers.lesson_faces import read_faces

            # On busy cores, BLAS's threads wait for each other and make a screen ten times slower.
            self._limits.enter_context(threadpool_limits(1))
            for faces in read_faces(own, attribute, reading.faces):
                reading.faces = faces
                advance("", 0, 0)
        except CancelledError:
            pass
        except CurateError as error:
            reading.error = str(error)
        except Exception as error:  # The page waits for this thread, so must hear of any failure.
            logging.getLogger(__name__).exception("Reading faces for %s failed", attribute)
            reading.error = repr(error)
        finally:
            own.close()
