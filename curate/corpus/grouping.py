"""Which images of a cluster are one photograph.

A cluster only says where to look. Its images are taken best first, and each joins a photo only by
its own check against that photo's first image. So likeness never chains.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol


class Likenesses(Protocol):
    """What the pixels say of pairs of images.

    Two are *versions* of a photograph even if the eye region was retouched, and *copies* only if
    it was not.
    """

    def copy_among(self, image_id: int, others: Sequence[int]) -> int | None: ...

    def version_among(self, image_id: int, others: Sequence[int]) -> int | None: ...

    def is_better(self, image_id: int, other: int) -> bool: ...


def group(
    order: Sequence[int],
    likenesses: Likenesses,
    apart: Collection[int],
    excluded: Collection[int],
    free: Collection[int],
) -> tuple[dict[int, int], list[int]]:
    """For each image, the first image of its photo; and the images, with the best copies first.

    `free` are those that may take each other's place. Merit misses a watermark, and a mirror image
    ties, so the first of each photo meets its copies.
    """
    photo_of = _greedily(order, likenesses, apart, excluded)
    best: dict[int, int] = {}
    first: dict[int, int] = {}
    for image in order:
        leader = first.setdefault(photo_of[image], image)
        is_rival = leader != image and leader in free and image in free
        if is_rival and likenesses.is_better(image, best.get(leader, leader)):
            best[leader] = image
    if not best:
        return photo_of, list(order)
    swaps = best | {better: leader for leader, better in best.items()}
    order = [swaps.get(image, image) for image in order]
    return _greedily(order, likenesses, apart, excluded), order


def _greedily(
    order: Sequence[int], likenesses: Likenesses, apart: Collection[int], excluded: Collection[int]
) -> dict[int, int]:
    """An image that was excluded goes first, so that it takes all its own copies along."""
    photo_of: dict[int, int] = {}
    firsts: Mapping[bool, list[int]] = {True: [], False: []}
    for image in sorted(order, key=lambda image: image not in excluded):
        joined = None
        if image not in apart:
            found = (likenesses.copy_among(image, own) for own in firsts.values() if own)
            if not (joined := next(filter(None, found), None)):
                firsts[image in excluded].append(image)
        photo_of[image] = joined or image
    return photo_of
