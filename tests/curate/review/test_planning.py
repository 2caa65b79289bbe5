import shutil

import numpy as np
import pytest

import curate
from curate.corpus.splits import Placement
from curate.review.choosing import choose_useful
from curate.review.planning import question_sets
from tests.support.database import sql
from tests.support.faces import subject_folders


@pytest.fixture(scope="module")
def _forty_faces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planning")
    built = curate.Workspace(folder / "workspace")
    photos = subject_folders(folder / "photos", range(1, 41), [1])
    for start in "s0", "s1", "s2", "s3", "s4":  # In parts, which is quicker than starting workers.
        curate.add(built, photos.glob(f"{start}*"))
    built.close()
    return built.root


@pytest.fixture
def images(_forty_faces, workspace):
    shutil.copytree(_forty_faces, workspace.root)
    return [row[0] for row in sql(workspace, "SELECT id FROM images WHERE kept_id = id")]


RANDOM = np.random.default_rng(0)


def choose(workspace, names, limit, images, held_out=()):
    placements = {image: Placement(image in held_out, str(image)) for image in images}
    return choose_useful(workspace, names, limit, placements, RANDOM).first


def plan(workspace, attribute, limit, images, held_out=()):
    """Whether each chosen face was drawn to test the model."""
    faces = choose(workspace, [attribute], limit, images, held_out)[attribute]
    return {image: image in workspace.db.scores.drawn(attribute) for image in faces}


def pick_for_looks(workspace, images):
    search, *_ = workspace.db.searches.open("openimages", "eyeglasses")
    for source, image in sql(workspace, "SELECT id, image_id FROM sources"):
        workspace.db.searches.save_pick(search, (source, "{}"), screened=image in images)


def test_a_first_push_favours_the_measures_best_faces_and_labels_nothing(workspace, images):
    ranked = [face.id for face in curate.rank(workspace, "eyeglasses", limit=None)]
    places = {
        image: ranked.index(id_)
        for id_, image in sql(workspace, "SELECT id, image_id FROM sources")
        if id_ in ranked
    }
    chosen = []
    for _ in range(30):
        chosen += plan(workspace, "eyeglasses", 4, images)
    best, worst = (sum(low <= places[image] < low + 10 for image in chosen) for low in (0, 25))
    assert best > 2 * worst > 0
    assert not sql(workspace, "SELECT 1 FROM labels")


def test_faces_picked_for_their_looks_do_not_test_the_models(workspace, images):
    held_out, screened = images[:12], images[:8]
    pick_for_looks(workspace, screened)
    some = plan(workspace, "eyeglasses", 20, images, held_out)
    assert sum(some.values()) == 3
    assert not set(some) & set(screened)
    everything = plan(workspace, "narrow_eyes", 100, images, held_out)
    assert set(everything) == set(images)
    assert {image for image, drawn in everything.items() if drawn} == set(images[8:12])


def test_several_attributes_get_the_same_faces_and_one_draw_tests_them_all(workspace, images):
    names = ["male", "narrow_eyes", "eyeglasses"]
    corrected = sql(workspace, "SELECT record_id FROM images WHERE id = ?", (images[-1],))[0][0]
    curate.label(workspace, corrected, "male", True)
    chosen = choose(workspace, names, 23, images, images[:20])
    assert chosen["narrow_eyes"] == chosen["eyeglasses"]
    assert {*chosen["eyeglasses"]} - {*chosen["male"]} == {images[-1]}
    drawn = [workspace.db.scores.drawn(name) for name in names]
    assert drawn[0] == drawn[1] == drawn[2]
    assert drawn[0].keys() == {*chosen["male"]} & {*images[:20]}
    assert len(drawn[0]) == 23 - len(images[20:])


def test_attributes_share_as_few_screens_as_the_form_allows():
    assert [len(names) for names in question_sets("abcde", "face")] == [1] * 5
    sizes = [[len(names) for names in question_sets("abcdefg"[:n], "grid")] for n in (0, 3, 4, 7)]
    assert sizes == [[], [3], [2, 2], [3, 2, 2]]


def test_they_do_where_there_are_no_others(workspace, images):
    pick_for_looks(workspace, images)
    assert sum(plan(workspace, "eyeglasses", 20, images, images[:12]).values()) == 3
