"""The page that shows a run's worst misses and false matches, photo beside photo."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from curate.archives import read_file
from curate.common.templating import render
from curate.evaluation.probes import Outcomes
from curate.evaluation.protocol import Row
from curate.evaluation.run_folder import photo_mark
from curate.extraction import Reading
from curate.recognition.suspects import Doubts
from periocular.image import Picture, UnreadableImageError

_SIDE = 176
# The cases of each kind that are shown for the first method, and for each other.
_FIRST, _OTHERS = 16, 6


@dataclass(frozen=True)
class Tile:
    picture: str | None
    role: str
    subject: str
    name: str
    note: str
    mark: str


def error_page(
    rows: list[Row], readings: Sequence[Reading], methods: Mapping[str, Outcomes], doubts: Doubts
) -> bytes:
    """`rows` and `readings` are those of each sample's first photo."""
    pictures: dict[int, str | None] = {}

    def tile(sample: int, role: str, score: float = np.nan) -> Tile:
        photo, reading = rows[sample].portrait.photo, readings[sample]
        if sample not in pictures:
            pictures[sample] = _thumbnail(Path(str(photo.content)), reading)
        note = f"score {score:.3f}" if np.isfinite(score) else ""
        return Tile(
            pictures[sample],
            role,
            rows[sample].portrait.subject,
            "/".join(Path(photo.name).parts[-2:]),
            "; ".join(filter(None, (note, reading.refusal))),
            photo_mark(photo.name),
        )

    def case(own: Outcomes, place: int) -> list[Tile]:
        rank = own.ranks[place]
        others = (
            (own.mates[place], "Own subject", own.mated_scores[place]),
            (own.rivals[place], "Best of the others", own.rival_scores[place]),
        )
        return [
            tile(own.probes[place], f"Probe, rank {rank:.0f}" if np.isfinite(rank) else "Probe"),
            *(tile(*other) for other in others if other[0] >= 0),
        ]

    def sections() -> Iterator[tuple[str, str, list[list[Tile]]]]:
        subjects = np.array([row.portrait.subject for row in rows])
        numbers = {row.portrait.photo.name: n for n, row in enumerate(rows)}

        def some_of(subject: str | None, role: str, but: int = -1) -> list[Tile]:
            return [
                tile(n, role) for n in np.flatnonzero(subjects == subject).tolist() if n != but
            ][:2]

        if pairs := doubts.same_person[:_FIRST]:
            cases = [[t for name in p.subjects for t in some_of(name, "Subject")] for p in pairs]
            yield "Subjects that look like one person", "If they are, give them one name.", cases
        if photos := doubts.misfiled[:_FIRST]:
            cases = [
                [
                    tile(numbers[photo.source], "In doubt"),
                    *some_of(photo.subject, "Filed with", numbers[photo.source])[:1],
                    *some_of(photo.resembles, "Resembles")[:1],
                ]
                for photo in photos
            ]
            yield "Photos that look misfiled", "Each is unlike its subject's other photos.", cases
        for number, (name, own) in enumerate(methods.items()):
            most = _OTHERS if number else _FIRST
            missed = np.flatnonzero(np.isfinite(own.ranks) & (own.ranks > 1))
            worst = missed[np.argsort((own.mated_scores - own.rival_scores)[missed])][:most]
            about = f"{len(missed):,} of {len(own.ranks):,} probes ranked someone else first."
            yield f"{name}: worst misses", about, [case(own, place) for place in worst]
            closest = _closest_strangers(own, subjects)[:most]
            about = "The highest scores between different subjects, each pair of subjects once."
            yield f"{name}: worst false matches", about, [case(own, place) for place in closest]
        probes = next(iter(methods.values())).probes
        if failed := [probe for probe in probes if readings[probe].reason]:
            cases = [[tile(probe, "Probe")] for probe in failed[:_FIRST]]
            yield "Failures to acquire", f"{len(failed):,} of the probes gave no eyes.", cases

    return render("errors.html", sections=list(sections())).encode(errors="replace")


def _closest_strangers(own: Outcomes, subjects: np.ndarray) -> list[int]:
    first: dict[frozenset[str], int] = {}
    for place in np.argsort(-own.rival_scores).tolist():
        if own.rivals[place] >= 0:
            first.setdefault(frozenset(subjects[[own.probes[place], own.rivals[place]]]), place)
    return list(first.values())


def _thumbnail(path: Path, reading: Reading) -> str | None:
    """The face as a data URI, or the whole picture if it has none."""
    try:
        picture = Picture(read_file(path))
        box = np.array(reading.box or (0, 0, picture.width, picture.height)).reshape(2, 2)
        extent = np.maximum(box[1] - box[0], 1)
        extent = np.full(2, 1.15 * extent.max()) if reading.box else extent
        scale = _SIDE / extent.max()
        width, height = np.maximum(scale * extent, 1).round().astype(int).tolist()
        shift = scale * (extent / 2 - box.mean(axis=0))
        pixels = picture.warp(np.c_[scale * np.eye(2), shift], (width, height))
    except UnreadableImageError:
        return None
    jpeg = cv2.imencode(".jpg", pixels[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
