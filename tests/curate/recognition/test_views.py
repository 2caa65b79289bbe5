import numpy as np

from curate.extraction import Reading
from curate.recognition.identify import _views


def test_good_photos_of_one_eye_each_count_and_a_repeat_does_not():
    # Such a photo has no box, and all good ones have the top quality.
    first, second = np.random.default_rng(0).random((2, 1, 2, 8), np.float32)
    first[:, 1] = second[:, 1] = np.nan
    readings = [Reading({"network": v}, quality=1) for v in (first, second, first + 1e-6)]
    (view,) = _views(readings)
    np.testing.assert_array_equal(view["network"], np.concatenate([first, second]))
