from pathlib import Path

import pytest

from curate.formats.name_patterns import NamePattern, known_names
from data_manifests.errors import CurateError

UTK = "34_1_2_20170101120000003.jpg.chip.jpg"


@pytest.mark.parametrize(
    ("pattern", "name", "values"),
    [
        ("{age}_{gender}_{race}_{}", UTK, ["34", "female", "asian"]),
        ("{age}_{}", UTK, ["34"]),
        ("{age}_{gender}_{}", "34_1_portrait.jpg", ["34", "1"]),
        ("{#}_{subject}_{age}_{gender}", "7_Ann_Able_20-29_f.jpg", ["Ann_Able", "20-29", "f"]),
        ("{subject}_{#}", "x/Ann_Able_0001.jpg", ["Ann_Able"]),
        ("{split}/{subject}/{}", "x/val/s 1/a.b.jpg", ["val", "s 1"]),
        ("IMG ({age})", "img (30).png", ["30"]),
        ("{subject}", "a_b.c.jpg", ["a_b.c"]),
        ("{age}_{gender}", "34.jpg", None),
    ],
)
def test_values(pattern, name, values):
    assert NamePattern(pattern).values(Path(name)) == values


def test_a_name_that_fits_in_two_ways_stops():
    with pytest.raises(CurateError, match="as Ann and as Ann_Able"):
        NamePattern("{subject}_{}").values(Path("Ann_Able_0001.jpg"))


@pytest.mark.parametrize("pattern", ["", "age", "{}_{}", "{age", "{age}_{", "{age}" + "_{}" * 10])
def test_what_is_no_pattern(pattern):
    with pytest.raises(CurateError, match="no pattern"):
        NamePattern(pattern)


def test_only_plain_names_of_public_sets_are_known():
    names = [UTK, "0_AnnAble_9_f.jpg", "1_1_0_2017.jpg", "12_3_4_5.jpg", "20170101_120000.jpg"]
    found = {each.dataset: list(each.ages.values()) for each in known_names(map(Path, names))}
    assert found == {"UTKFace": [34], "AgeDB": [9]}
