import json
import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from periocular.limits import QualityLimits
from periocular.measures import Measures

# As format 1 stored them.
STORED = """{"confidence": 20, "fit_error": 0.01, "eye_distance": 90, "yaw": 0, "pitch": 0,
"sharpness": 0.4, "highlights": 200, "washed_out": 0, "eye_margin": 1, "rival": 0}"""
GOOD = Measures(**json.loads(STORED))


def test_each_finder_has_its_own_defaults():
    weak = replace(GOOD, confidence=0.5, brow_margin=-0.2, shading=0)
    assert QualityLimits().rejection(weak, "dlib") is None
    assert QualityLimits().rejection(weak, "mediapipe").startswith("brows out of frame")
    turned = replace(GOOD, yaw=-47)
    assert QualityLimits().rejection(turned, "dlib") == "turned away: yaw 47 is above 45"
    assert QualityLimits().rejection(turned, "mediapipe") is None


def test_the_users_limit_holds_even_where_it_is_another_finders_default():
    limits = QualityLimits(max_yaw=QualityLimits().max_yaw)
    assert limits.rejection(replace(GOOD, yaw=47), "dlib") is None


@given(st.floats(0.01, 500), st.sampled_from([1e-12, 1e-6, 1e-3, 0.3]))
def test_a_reason_shows_its_value_on_the_right_side_of_the_limit(limit, share):
    limit = round(limit, 4)
    measures = replace(GOOD, sharpness=limit * (1 - share))
    reason = QualityLimits(min_sharpness=limit).rejection(measures, "dlib")
    value, shown = re.fullmatch(r"blurred: sharpness (\S+) is below (\S+)", reason).groups()
    assert float(value) < float(shown) == limit


def test_the_users_limit_on_sharpness_replaces_the_one_on_focus():
    soft = replace(GOOD, focus=0.4)
    assert QualityLimits().rejection(soft, "mediapipe").startswith("blurred: focus")
    assert QualityLimits(min_sharpness=0).rejection(soft, "mediapipe") is None
    assert QualityLimits(min_sharpness=0, min_focus=0.5).rejection(soft, "mediapipe")
