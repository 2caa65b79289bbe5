"""The pictures of Open Images that a crawl may still try, in a fixed random order."""

from collections import deque
from functools import cached_property

from curate.ingest.harvest import Harvest
from curate.providers.base import ProviderError
from curate.providers.openimages import SPLITS, Candidate, OpenImages

# In place of an attribute: the picture has no usable face.
UNUSABLE = ""


class Pool:
    """Splits are opened one at a time, the small ones first, and only when they are needed.

    Pictures that no crawl has looked at are a fair sample, so they are saved for random draws.
    Those passed over for other attributes are the first to be looked at for this one.
    """

    def __init__(self, harvest: Harvest, provider: OpenImages, attribute: str | None) -> None:
        self._harvest, self._provider, self._attribute = harvest, provider, attribute
        self._unopened = deque(SPLITS)
        self._unseen: deque[Candidate] = deque()
        self._seen: deque[Candidate] = deque()

    def draw(self) -> tuple[Candidate, bool] | None:
        """A picture, and whether it is a random one, which it is while unseen ones last."""
        while not self._unseen and self._unopened:
            self._open_next()
        queue = self._unseen or self._seen
        return (queue.popleft(), queue is self._unseen) if queue else None

    def next_to_look_at(self) -> Candidate | None:
        queue = self._seen or self._unseen
        return queue.popleft() if queue else None

    def stock(self, wanted: int, needed: int) -> int:
        """Open splits until `wanted` pictures wait, and return how many do.

        A large download is started only if there are fewer than `needed`.
        """
        while self._unopened:
            is_costly = self._provider.needs_large_download(self._unopened[0])
            if len(self._unseen) + len(self._seen) >= (needed if is_costly else wanted):
                break
            self._open_next()
        return len(self._unseen) + len(self._seen)

    def _open_next(self) -> None:
        harvest, name = self._harvest, self._provider.name
        harvest.intake.finish()  # Indexing takes minutes, and what has arrived must not wait.
        try:
            candidates = self._provider.candidates(
                self._unopened.popleft(), harvest.workspace.progress
            )
        except ProviderError as error:
            harvest.errors.setdefault(name, str(error))
            self._unopened.clear()
            return
        settled, passed_over = self._history
        for candidate in candidates:
            if candidate.source_id in settled:
                continue
            result = candidate.result()
            if harvest.held_url(result) or harvest.is_forgotten(result):
                continue
            reasons = passed_over.get(candidate.source_id)
            if reasons is None:
                self._unseen.append(candidate)
            elif UNUSABLE not in reasons and self._attribute not in reasons:
                self._seen.append(candidate)

    @cached_property
    def _history(self) -> tuple[set[str], dict[str, set[str]]]:
        searches = self._harvest.workspace.db.searches
        return searches.settled_sources(), searches.passed_over()
