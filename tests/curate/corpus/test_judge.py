"""The verdict, with no picture and no database."""

import json

from hypothesis import given
from hypothesis import strategies as st

from curate.common.bars import Cause, Purpose, may
from curate.common.statements import Age, Decision, Statement, Topic
from curate.corpus.judge import Rules, judge
from curate.db.evidence import Evidence, Image, Sighting
from data_manifests.attributes import Catalogue
from periocular.limits import QualityLimits

GOOD = json.dumps(
    {"confidence": 20, "eye_distance": 60, "sharpness": 1, "highlights": 200, "eye_margin": 1}
    | dict.fromkeys(("fit_error", "yaw", "pitch", "washed_out", "rival"), 0)
)


class ByDigits:
    """Images are versions if their ids share the hundreds, and copies if they share the tens."""

    def copy_among(self, image, others):
        return next((other for other in others if other // 10 == image // 10), None)

    def version_among(self, image, others):
        return next((other for other in others if other // 100 == image // 100), None)

    def is_better(self, image, other):
        return False


def verdict_on(images, *said):
    evidence = Evidence(
        [Image(image, measures=GOOD, finder="mediapipe") for image in images],
        [Sighting(image, str(image), f"{image}.jpg", image_id=image) for image in sorted(images)],
        [statement._replace(id=number) for number, statement in enumerate(said)],
    )
    return judge(evidence, Rules(Catalogue(), QualityLimits(), ByDigits()))


def statuses(verdict):
    return [verdict.sightings[number]["status"] for number in sorted(verdict.sightings)]


@given(st.permutations([110, 111, 120, 210]))
def test_a_retouched_version_shares_its_originals_bars_and_not_its_labels(images):
    label = Statement(Topic.LABEL, 1, "old", "table", "t", sighting=111)
    verdict = verdict_on(images, label)
    assert sorted(statuses(verdict)) == ["duplicate", "kept", "kept", "kept"]
    labelled = [i for i, stack in verdict.stacks.items() if stack.claims]
    assert labelled == [min(110, 111, key=images.index)]

    excluded = verdict_on(images, Statement(Topic.DECISION, Decision.EXCLUDE, image_id=111))
    assert statuses(excluded) == ["rejected", "rejected", "kept", "kept"]
    minor = verdict_on(images, Statement(Topic.AGE, Age.MINOR, origin="table", sighting=111))
    assert [minor.images[i].cause for i in sorted(images)] == [*[Cause.MINOR] * 3, None]


def test_a_face_that_is_held_and_excluded_is_shown_as_the_one_and_guarded_as_the_other():
    verdict = verdict_on(
        [110],
        Statement(Topic.AGE, Age.UNCLEAR, origin="table", sighting=110),
        Statement(Topic.DECISION, Decision.EXCLUDE, image_id=110),
    )
    assert statuses(verdict) == ["rejected"]
    assert not may(verdict.images[110].cause, Purpose.REPORT)
