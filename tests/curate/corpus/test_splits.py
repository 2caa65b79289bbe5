from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate.classifiers.labels import read_labels
from curate.common.names import loose_key
from curate.corpus.folders import person_folders
from curate.corpus.splits import place_faces
from data_manifests.attributes import Catalogue
from tests.support.database import sql
from tests.support.faces import jpeg, save, subject_folders


def test_subject_folders_added_without_a_table_keep_each_person_on_one_side(workspace):
    curate.add(workspace, subject_folders(Path("people"), range(1, 16), (1, 4, 7)))
    placed, sides = place_faces(workspace), defaultdict(set)
    for image_id, source in sql(workspace, "SELECT image_id, source FROM sources"):
        if image_id in placed:
            sides[Path(source).parent].add(placed[image_id].held_out)
    assert set(map(frozenset, sides.values())) == {frozenset([True]), frozenset([False])}


@pytest.mark.parametrize(
    ("folders", "photos_each", "people"),
    [
        (["s01", "s02"], 5, 2),
        (["Ann Lee", "Bo", "Cy Young", "Di"], 20, 4),
        ([f"train/{n}/session{k}" for n in range(6) for k in (1, 2)], 3, 6),
        (["train", "val"], 5, 0),
        (["thick_eyebrows", "thin eyebrows", "glasses", "old", "male"], 5, 0),
        ([f"{n:05}" for n in range(8)], 1000, 0),
    ],
)
def test_which_folders_are_taken_for_people(folders, photos_each, people):
    paths = [f"/data/set/{folder}/{n}.jpg" for folder in folders for n in range(photos_each)]
    assert len(set(person_folders(paths, Catalogue()).values())) == people


@given(st.integers(0, 999), st.integers(0, 999))
def test_numbered_subjects_are_alike_only_if_their_numbers_are(first, second):
    assert (loose_key(f"S-{first:04}") == loose_key(f"s{second}")) == (first == second)


def test_val_trains_nothing_and_tests_only_while_there_is_no_test(workspace, tmp_path):
    def add(number, split):
        save(tmp_path / f"{number}.jpg", jpeg(number))
        table = save(tmp_path / "t.csv", f"file,split,old\n{number}.jpg,{split},1".encode())
        curate.add(workspace, f"{number}.jpg", labels=table)
        labels, placed = read_labels(workspace)["old"], place_faces(workspace)
        return [[placed[i].split for i in own.images] for own in (labels.train, labels.test)]

    add(1, "train")
    assert add(2, "validation") == [["train"], ["val"]]
    assert add(3, "test") == [["train"], ["test"]]
    assert sorted(curate.to_dataframe(workspace).split) == ["test", "train", "val"]
