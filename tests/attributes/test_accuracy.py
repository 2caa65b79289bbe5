import numpy as np
import pytest
from scipy.stats import bootstrap
from sklearn.metrics import balanced_accuracy_score

from attributes.accuracy import Paired, measure_differences


def pair(faces, photos_each=1):
    """Two models that share most of their errors."""
    random = np.random.default_rng(0)
    truth = random.random(faces) < 0.3
    common = 2 * truth - 1 + random.normal(size=faces)
    first, second = (common + noise * random.normal(size=faces) for noise in (0.7, 0.2))
    columns = first, second, truth, np.arange(faces)
    return Paired(*(np.repeat(column, photos_each) for column in columns))


def test_the_paired_interval_is_that_of_scipys_bootstrap():
    def gain(first, second, truth, axis=-1):
        better = ((second > 0) == truth) * 1.0 - ((first > 0) == truth)
        return sum(np.average(better, axis, side) for side in (truth, 1 - truth)) / 2

    faces = pair(1500)
    found = measure_differences({"a": faces}, 0)[0]["a"]
    data = faces.first, faces.second, faces.truth * 1.0
    expected = bootstrap(data, gain, paired=True, n_resamples=1000, method="basic", random_state=0)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.004)
    assert found.second == pytest.approx(balanced_accuracy_score(faces.truth, faces.second > 0))


def test_repeated_photos_or_attributes_do_not_narrow_the_interval():
    once = np.ptp(measure_differences({"a": pair(1500)}, 0)[1].interval)
    repeated = measure_differences(dict.fromkeys("abc", pair(1500, 5)), 0)[1]
    assert np.ptp(repeated.interval) == pytest.approx(once, rel=0.15)
