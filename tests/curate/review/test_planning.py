import pytest

import curate
from curate.corpus.splits import Placement
from curate.review.planning import plan_tasks
from tests.support.database import sql
from tests.support.faces import subject_folders


@pytest.fixture
def images(workspace, tmp_path):
    curate.add(workspace, [subject_folders(tmp_path / "photos", range(1, 41), [1])])
    return [row[0] for row in sql(workspace, "SELECT id FROM images WHERE kept_id = id")]


def plan(workspace, attribute, limit, images, held_out=()):
    """Whether each planned face counts as drawn at random."""
    placements = {image: Placement(image in held_out, str(image)) for image in images}
    plan_tasks(workspace, "server", attribute, limit, "grid", placements)
    tiles = workspace.db.reviews.planned_tiles(attribute, "grid")
    return {tile["image_id"]: bool(tile["drawn"]) for tile in tiles}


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
        sql(workspace, "UPDATE tasks SET state = 'gone'")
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


def test_they_do_where_there_are_no_others(workspace, images):
    pick_for_looks(workspace, images)
    assert sum(plan(workspace, "eyeglasses", 20, images, images[:12]).values()) == 3
