import tracemalloc

import cv2
import numpy as np

from curate.duplicates import keypoints


def test_a_cropped_copy_is_found_and_little_is_held_of_each_picture(monkeypatch):
    monkeypatch.setattr(keypoints, "_SAMPLE", 2)
    noise = np.random.default_rng(0).integers(0, 256, (60, 24, 24), np.uint8)
    views = [cv2.resize(each, (128, 128), interpolation=cv2.INTER_CUBIC) for each in noise]
    views.append(views[7][10:, 6:])
    tracemalloc.start()
    try:
        pairs = list(keypoints.copies_by_keypoints(views))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert pairs == [(7, 60)]
    # One picture's descriptors take 61 kB as SIFT gives them.
    assert peak < 60_000 * len(views)
