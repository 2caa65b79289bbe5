from pathlib import Path

import pytest

import curate
from tests.support.database import sql
from tests.support.faces import encoded, face, jpeg, save
from tests.support.providers import Hit, offer


def table(text, name="t.csv"):
    return save(Path(name), text.encode())


def outcome(workspace):
    return {
        Path(r.source).name: (r.reason or r.status).partition(":")[0]
        for r in curate.list_records(workspace)
    }


def stored_pictures(workspace):
    return len(workspace.stored_originals()), sql(workspace, "SELECT count(*) FROM thumbnails")[0][
        0
    ]


@pytest.fixture
def photos():
    save(Path("p/child.jpg"), jpeg(1))
    save(Path("p/resized.jpg"), face(1).resize((150, 183)))
    save(Path("p/same-subject.jpg"), jpeg(1, 4))
    save(Path("p/grown-up.jpg"), jpeg(1, 7))
    save(Path("p/other.jpg"), jpeg(2))
    rows = "p/child.jpg,007,{}\np/same-subject.jpg,007,\np/grown-up.jpg,007,30\np/other.jpg,8,"
    return f"file,subject,age\n{rows}"


OUT = dict.fromkeys(("child.jpg", "resized.jpg", "same-subject.jpg"), "minor")
IN = dict.fromkeys(("grown-up.jpg", "other.jpg"), "kept")


@pytest.mark.parametrize("age", ["12", "Oct-19", "banana"])
@pytest.mark.parametrize("comes_later", [False, True])
def test_a_doubtful_age_takes_copies_and_the_subjects_other_photos_along(
    workspace, photos, age, comes_later
):
    if comes_later:
        curate.add(workspace, ["p"])
    curate.add(workspace, ["p"], labels=[table(photos.format(age))])
    is_held = age != "12"
    assert outcome(workspace) == (dict.fromkeys(OUT, "age unclear") if is_held else OUT) | IN
    assert stored_pictures(workspace) == ((5, 5) if is_held else (2, 2))
    assert curate.status(workspace).held == 3 * is_held


def test_keep_releases_a_photo_whose_age_is_unclear_but_no_child(workspace, photos):
    curate.add(workspace, "p")
    curate.keep(workspace, "p/child.jpg")  # Before the doubt, so no answer to it.
    curate.add(workspace, labels=table(photos.format("banana")))
    assert outcome(workspace)["child.jpg"] == "age unclear"
    step = curate.keep(workspace, "p/child.jpg").step
    assert outcome(workspace) == IN | {
        "child.jpg": "kept",
        "resized.jpg": "duplicate",
        "same-subject.jpg": "age unclear",
    }
    curate.add(workspace, labels=table(photos.format(12)))
    assert outcome(workspace) == OUT | IN
    curate.undo(workspace, step)


def test_copies_and_photos_that_come_after_the_age_stay_out(workspace, photos):
    curate.add(workspace, ["p/child.jpg"], labels=[table("file,subject,age\np/child.jpg,S1,9")])
    later = table("file,subject\np/same-subject.jpg,s1", "later.csv")
    curate.add(workspace, ["p/resized.jpg", "p/same-subject.jpg"], labels=[later])
    assert (outcome(workspace), stored_pictures(workspace)) == (OUT, (0, 0))


def test_an_age_that_comes_before_its_picture_holds(workspace, photos):
    curate.add(workspace, ["p/other.jpg"], labels=[table(photos.format(12))])
    curate.add(workspace, ["p/child.jpg"])
    assert outcome(workspace) == {"child.jpg": "minor", "other.jpg": "kept"}


def test_a_mistyped_age_that_is_put_right_costs_no_label(workspace, photos):
    curate.add(workspace, ["p"])
    curate.label(workspace, "p/child.jpg", "eyeglasses", False)
    before = outcome(workspace), stored_pictures(workspace)
    curate.add(workspace, ["p"], labels=[table(photos.format(3))])
    with pytest.raises(curate.CurateError, match="minor"):
        curate.keep(workspace, "p/child.jpg")
    curate.add(workspace, ["p/child.jpg"], labels=[table(photos.format(30))])
    assert (outcome(workspace), stored_pictures(workspace)) == before
    assert len(curate.list_records(workspace, "kept", attribute="eyeglasses", value="no")) == 1


def test_models_and_exports_that_hold_a_face_declared_a_minors_later_are_named(trained):
    curate.export(trained, "release")
    source = next(r.source for r in curate.list_records(trained) if Path(r.source).match("s01/1.*"))
    added = curate.add(trained, [source], labels=[table(f"file,age\n{source},15")])
    assert "release" in added.left_behind[0]
    assert curate.status(trained).stale == ["attributes"]
    assert curate.status(trained).reasons == {"minor": 6}


def test_a_crawled_title_about_a_child_keeps_the_picture_and_its_copy_out(workspace, host):
    hits = [
        Hit(host.put("/1.jpg", encoded(face(1), quality=60))),
        Hit(host.put("/2.jpg", jpeg(1)), "Little girl, 7 years old"),
        Hit(host.put("/3.jpg", jpeg(2)), "A man, 47 years old"),
    ]
    offer(host, hits)
    curate.crawl(
        workspace, curate.plan_crawl(workspace, "glasses", providers=["openverse"], limit=9)
    )
    assert outcome(workspace) == {"1.jpg": "minor", "2.jpg": "minor", "3.jpg": "kept"}
    assert stored_pictures(workspace) == (1, 1)


def test_undo_does_not_part_a_childs_photos_from_their_subject(workspace, photos):
    curate.add(workspace, "p")
    curate.undo(workspace, curate.add(workspace, labels=table(photos.format(12))).step)
    assert curate.add(workspace, "p").readmitted == []
    assert outcome(workspace) == OUT | IN


@pytest.mark.parametrize(
    "query",
    [
        "thick eyebrows little girl",
        "Middle schooler",
        "Baby, blue eyes",
        'eyes incategory:"Children"',
    ],
)
def test_a_query_that_speaks_of_a_child_is_refused(workspace, query):
    with pytest.raises(curate.CurateError, match="may find children"):
        curate.plan_crawl(workspace, query)


@pytest.mark.parametrize("query", ["portrait -child", 'eyes -incategory:"Young children"'])
def test_a_query_may_leave_children_out(workspace, query):
    assert query in curate.plan_crawl(workspace, query).queries
