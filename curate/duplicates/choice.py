"""The choice between two copies of a photograph, where `merit` alone cannot make it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from curate.duplicates.fingerprint import is_mirrored, words

_CELLS = 16
_STEPS_PER_DOUBLING = 48
# A watermark's edges stand out from the other differences by at least this factor.
_MARKED = 3.5
# What a watermark costs in merit: as much as half the resolution.
_COST_OF_A_MARK = 1.0
# How far merit varies by chance. Landmarks differ more in a mirror image.
_TIE, _TIE_IF_MIRRORED = 0.05, 0.35
# Two copies differ in shape if both their pictures and their faces do, by this much as a logarithm.
_RESHAPED = 0.08


@dataclass(frozen=True)
class Contender:
    """`arrival` is when the job that added it began, and `modified` its file's time, if known.

    `aspect` is the picture's width over its height, and `stretch` is `LandmarkScheme.stretch`.
    """

    merit: float
    fingerprint: bytes
    quantisation: float
    edges: bytes | None
    arrival: float | None
    modified: int | None
    aspect: float
    stretch: float


def is_better(first: Contender, second: Contender) -> bool:
    """An unstretched or unmarked copy is better. In a tie, the earlier or less compressed one."""
    changes = math.log(first.aspect / second.aspect), first.stretch - second.stretch
    if min(map(abs, changes)) > _RESHAPED:
        return abs(first.stretch) < abs(second.stretch)
    mirrored = is_mirrored(*words(first.fingerprint + second.fingerprint))
    lead = first.merit - second.merit
    if first.edges and second.edges:
        lead -= _COST_OF_A_MARK * _marked(first.edges, second.edges, mirrored)
    if abs(lead) > (_TIE_IF_MIRRORED if mirrored else _TIE):
        return lead > 0
    if first.arrival != second.arrival:
        return (first.arrival or 0) < (second.arrival or 0)
    # A copy is often saved a little finer than its original, so a small difference says nothing.
    is_plain = abs(math.log2((first.quantisation + 1) / (second.quantisation + 1))) > 2
    if not is_plain and first.modified and second.modified and first.modified != second.modified:
        return first.modified < second.modified
    return (first.quantisation, -first.merit) < (second.quantisation, -second.merit)


def edge_map(whole: np.ndarray) -> bytes:
    """The strength of the edges in 16x16 parts of the whole picture, then its three quartiles."""
    edges = np.abs(cv2.Laplacian(cv2.GaussianBlur(whole.astype(np.float32), (5, 5), 0.9), -1))
    cells = cv2.resize(edges, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
    steps = np.minimum(_STEPS_PER_DOUBLING * np.log2(1 + cells) + 0.5, 255).astype(np.uint8)
    levels = np.sort(whole[::4, ::4], axis=None)
    return steps.tobytes() + levels[np.arange(1, 4) * len(levels) // 4].tobytes()


def _marked(first: bytes, second: bytes, mirrored: bool) -> int:
    """1 if the first of two edge maps shows lettering that the other lacks, -1 if the second does.

    Lettering adds edges in a few places, where blur and compression change them everywhere.
    """
    (own, own_levels), (other, other_levels) = (
        np.split(np.frombuffer(stored, np.uint8).astype(float), [_CELLS**2])
        for stored in (first, second)
    )
    if mirrored:
        other = other.reshape(_CELLS, _CELLS)[:, ::-1].ravel()
    # A cropped copy has its edges elsewhere, and a brightened one has lost some to clipping.
    is_shifted = np.median(np.abs(own - other)) > _STEPS_PER_DOUBLING / 8
    if is_shifted or np.median(np.abs(own_levels - other_levels)) > 12:
        return 0
    difference, weights = own - other, np.ones(len(own))
    trend = np.column_stack([weights, own + other])
    for _ in range(2):
        fit = np.linalg.lstsq(trend * weights[:, None], difference * weights)[0]
        excess = difference - trend @ fit
        weights = 1 / (1 + (excess / (2 * np.median(np.abs(excess)) + 1)) ** 2)
    excess.sort()
    score = (excess[-3:].mean() + excess[:3].mean()) / (np.percentile(np.abs(excess), 75) + 1.5)
    return int(np.sign(score)) if abs(score) > _MARKED else 0
