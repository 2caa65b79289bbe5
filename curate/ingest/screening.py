"""Downloading pictures and scoring their faces, without storing anything."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

import numpy as np

from curate.classifiers.ranking import Ranker
from curate.common.sources import RefusalError
from curate.ingest.analysis import Analysis, analyse_picture
from curate.ingest.harvest import Harvest
from curate.providers.openimages import Candidate
from curate.web.download import DOWNLOADS_AT_ONCE
from periocular.crops import Band
from periocular.finders import finder_named
from periocular.image import Picture, UnreadableImageError
from periocular.limits import QualityLimits
from periocular.look import Look


@dataclass(frozen=True)
class Screened:
    """A picture that was looked at. It has an `analysis` only if the corpus would keep its face.

    `may_come_later` is true if it could not be fetched, and so has not been seen.
    """

    candidate: Candidate
    data: bytes = b""
    analysis: Analysis | None = None
    score: float = -np.inf
    may_come_later: bool = False

    def read(self) -> bytes:
        return self.data


def screen_all(
    harvest: Harvest, provider: str, ranker: Ranker, candidates: Sequence[Candidate]
) -> Generator[Screened, None, None]:
    """Each candidate as soon as it is scored. Only those that the caller holds stay in memory."""
    workspace, workers = harvest.workspace, harvest.intake.workers
    settings = workspace.finder, workspace.settings.quality, ranker
    stage = f"{harvest.kept():,} of {harvest.limit:,} faces kept. Looking for the next ones"

    def look_at(candidate: Candidate) -> Screened:
        if provider in harvest.stopped:
            return Screened(candidate, may_come_later=True)
        try:
            data = harvest.download(candidate.url, provider)
        except RefusalError as refusal:
            return Screened(candidate, may_come_later=refusal.kind != "rejected")
        scored = workers.run(score_face, data, *settings)
        return Screened(candidate, data, *scored) if scored else Screened(candidate)

    threads = ThreadPoolExecutor(DOWNLOADS_AT_ONCE + 3 * workers.count)
    try:
        futures = as_completed([threads.submit(look_at, each) for each in candidates])
        for done, future in enumerate(futures, 1):
            harvest.downloaded += 1
            workspace.progress(stage, done, len(candidates))
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def score_face(
    data: bytes, finder: str, limits: QualityLimits, ranker: Ranker
) -> tuple[Analysis, float] | None:
    """The analysis and score of a face that meets the limits. This runs in the workers."""
    try:
        picture = Picture(data)
        analysis = analyse_picture(picture, finder)
        face = analysis.face
        if face is None or analysis.forbids_mining or limits.rejection(face.measures, finder):
            return None
        if face.finding.look != Look.ADULT:  # It would be held, and not count.
            return None
        locator = finder_named(finder)
        location = locator.locate(picture, locator.scheme.from_bytes(face.landmarks))
        return analysis, ranker(Band.of(picture, location))
    except UnreadableImageError:
        return None
