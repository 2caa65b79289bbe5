import numpy as np
import pytest

from periocular.matchers.base import Matcher, distances
from periocular.suspects import find_suspects


class Near(Matcher):
    def encode(self, features):
        return features

    def compare(self, probes, gallery):
        return -distances(probes, gallery)


def crowd(people, photos, scale=1):
    random = np.random.default_rng(people)
    points = random.normal(size=(people, 1, 64)) + random.normal(0, 0.3, (people, photos, 64))
    return scale * points.reshape(-1, 64), np.arange(people).repeat(photos).astype("U9")


@pytest.mark.parametrize("scale", [1, 0.001])
@pytest.mark.parametrize("people", [8, 30, 300])
def test_mistakes_are_found_however_alike_everyone_is(people, scale):
    points, subjects = crowd(people, 4, scale)
    assert find_suspects(Near(), points, subjects, None) == ([], {})
    subjects[:2], subjects[4] = "again", "2"
    points[12] = -points[13] / 2
    found = find_suspects(Near(), points, subjects, None)
    assert found == ([("0", "again")], {4: "1", 12: None})


def test_only_the_subjects_asked_about_are_reported():
    points, subjects = crowd(40, 2)
    subjects[0], subjects[2] = "new", "old"
    assert find_suspects(Near(), points, subjects, None, {"new"}).pairs == [("0", "new")]


def test_a_few_subjects_need_a_threshold():
    points, subjects = crowd(2, 2)
    subjects[0] = "again"
    assert find_suspects(Near(), points, subjects, None).pairs == []
    assert find_suspects(Near(), points, subjects, -6).pairs == [("0", "again")]


@pytest.mark.parametrize("gaps", [slice(0, 3), slice(None)])
def test_photos_with_no_scores_are_passed_over(gaps):
    points, subjects = crowd(12, 3)
    points[gaps] = np.nan
    assert find_suspects(Near(), points, subjects, None) == ([], {})
