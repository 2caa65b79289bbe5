"""What is known of a photo is the photo's, whatever becomes of its files."""

from pathlib import Path

import pytest

import curate
from curate.common.names import loose_key
from tests.support.faces import encoded, face, jpeg, save

RATED = encoded(face(1), comment="five stars")


def table(text, name="t.csv"):
    return save(Path(name), text.encode())


def outcome(workspace):
    return {
        Path(r.source).name: (r.reason or r.status).partition(":")[0]
        for r in curate.list_records(workspace)
    }


@pytest.mark.parametrize("by", ["subject", "path", "id"])
def test_forget_spares_the_photo_that_had_the_path_before(workspace, by):
    inbox, archive = (save(Path(name), jpeg(1)) for name in ("inbox/photo.jpg", "archive/a.jpg"))
    curate.add(workspace, [inbox, archive], attribute="old")
    curate.add(workspace, save(inbox, jpeg(2)), labels=table(f"file,subject\n{inbox},b"))
    (record,) = curate.list_records(workspace, source="inbox")
    request = (
        {"subjects": "b"} if by == "subject" else {"targets": inbox if by == "path" else record.id}
    )
    assert curate.forget(workspace, **request).sources == [record.source]
    assert curate.add(workspace, archive).kept == 1
    assert curate.list_records(workspace)[0].labels["old"] is True
    assert b"inbox" not in workspace.database.read_bytes()


def test_forget_refuses_a_path_that_may_mean_two_photos(workspace):
    curate.add(workspace, [save(Path("a.jpg"), jpeg(1)), save(Path("b.jpg"), jpeg(2))])
    with pytest.raises(curate.CurateError, match="has changed since it was added"):
        curate.forget(workspace, save(Path("a.jpg"), jpeg(2)))
    assert len(curate.forget(workspace, save(Path("a.jpg"), RATED)).sources) == 1
    assert outcome(workspace) == {"b.jpg": "kept"}


def test_forget_shows_what_it_would_erase_before_it_asks(workspace, cli):
    save(Path("p/b/1.jpg"), jpeg(1))
    cli("add", "p", "--by-folder", "subject")
    cli("add", save(Path("p/b/1.jpg"), jpeg(2)), save(Path("elsewhere.jpg"), jpeg(2)))
    shown = cli.error("forget", "--subject", "b")
    assert ["elsewhere.jpg" in shown, "1.jpg" in shown, "--yes" in shown] == [True] * 3
    assert len(curate.list_records(workspace)) == 2


def test_decisions_and_labels_outlive_a_star_rating(workspace, configure):
    configure("[quality]\nmin_eye_distance = 500")
    photo = save(Path("a.jpg"), jpeg(1))
    curate.add(workspace, photo, licence="CC0")
    curate.keep(workspace, photo)
    curate.label(workspace, photo, "old", True)
    curate.add(workspace, save(photo, RATED))
    assert curate.list_records(workspace, "kept")[0].labels["old"] is True
    curate.exclude_faces(workspace, photo)
    curate.add(workspace, save(photo, RATED + b"again"))
    assert outcome(workspace) == {"a.jpg": "excluded"}
    with pytest.raises(curate.CurateError, match="no kept face"):
        curate.export(workspace, "release")


def test_a_copy_that_was_parted_stays_so_when_it_is_saved_again(workspace):
    copy = save(Path("copy.jpg"), encoded(face(1), quality=40))
    curate.add(workspace, [save(Path("a.jpg"), jpeg(1)), copy])
    curate.keep(workspace, copy)
    curate.label(workspace, copy, "old", True)
    curate.add(workspace, save(copy, copy.read_bytes() + b"five stars"))
    assert [r.labels["old"] for r in curate.list_records(workspace, "kept")] == [None, True]


def test_removing_the_large_copy_leaves_the_small_one_excluded(workspace):
    small = save(Path("small.jpg"), face(1).resize((150, 183)))
    curate.add(workspace, [small, save(Path("large.jpg"), jpeg(1))])
    curate.exclude_faces(workspace, small)
    curate.remove(workspace, "large.jpg")
    assert outcome(workspace) == {"small.jpg": "excluded"}


@pytest.mark.parametrize("accident", ["unplugged", "overwritten", "removed", "copied"])
def test_terms_that_were_closed_stay_closed(workspace, accident):
    photo = save(Path("disk/a.jpg"), jpeg(1))
    copies = [save(Path("copy.jpg"), RATED)] * (accident == "copied")
    curate.add(workspace, [photo, *copies], licence="CC-BY-4.0")
    curate.export(workspace, "first")
    curate.add(workspace, photo, licence="All rights reserved")
    if accident == "unplugged":
        Path("disk").rename("gone")
    elif accident == "overwritten":
        curate.add(workspace, save(photo, jpeg(2)))
    elif accident == "removed":
        curate.remove(workspace, photo)
    curate.add(workspace, "first")
    assert ("a.jpg" in outcome(workspace)) == (accident != "removed")
    with pytest.raises(curate.CurateError, match="licence does not allow"):
        curate.export(workspace, "second")


def test_a_table_replaces_only_what_was_said_of_the_same_attribute(workspace):
    curate.add(workspace, photo := save(Path("a.jpg").resolve(), jpeg(1)))
    curate.add(workspace, labels=table(f"file,old,male\n{photo},yes,yes", "ann/labels.csv"))
    Path("ann").rename("renamed")
    curate.add(workspace, labels=table(f"file,glasses,male\n{photo},no,", "bob/labels.csv"))
    labels = curate.list_records(workspace)[0].labels
    assert (labels["old"], labels["eyeglasses"], labels["male"]) == (True, False, None)


def test_an_age_reaches_a_photo_that_was_removed(trained):
    curate.export(trained, "release")
    photos = [r.source for r in curate.list_records(trained) if r.subject == "1"]
    before, step = len(trained.stored_originals()), curate.remove(trained, photos).step
    added = curate.add(trained, labels=table("subject,age\n1,15"))
    assert before - len(trained.stored_originals()) == len(photos) == 6
    assert ("release" in added.left_behind[0], curate.status(trained).stale) == (
        True,
        ["attributes"],
    )
    curate.undo(trained, step)
    assert curate.status(trained).reasons == {"minor": 6}


def test_undo_erases_a_photo_that_it_gives_back_to_a_child(workspace):
    curate.add(workspace, save(Path("p/kim/a.jpg"), jpeg(1)), by_folder="subject")
    curate.add(workspace, save(Path("p/kim/b.jpg"), jpeg(2)))
    step = curate.add(workspace, labels=table("file,subject\na.jpg,lee")).step
    curate.add(workspace, labels=table("subject,age\nkim,15"))
    curate.undo(workspace, step)
    assert (set(outcome(workspace).values()), workspace.stored_originals()) == ({"minor"}, [])


@pytest.mark.parametrize("rows", ["file,age\npeople/kim/1.jpg,15", "subject,age\nkim,15"])
def test_a_later_age_takes_a_template_out_of_the_gallery(workspace, rows):
    save(Path("people/kim/1.jpg"), jpeg(1))
    save(Path("people/lee/1.jpg"), jpeg(2))
    curate.enroll(workspace, "people")
    curate.add(workspace, ["people"] * rows.startswith("file"), labels=table(rows))
    assert b"kim" not in workspace.gallery_file.read_bytes()
    again = curate.enroll(workspace, "people")
    assert (again.subjects, [why[:5] for why in again.skipped.values()]) == ({"lee": 1}, ["minor"])


def test_a_copy_of_a_crawled_photo_gets_no_template(workspace, host):
    curate.add(workspace, host.put("/a.jpg", jpeg(1)))
    with pytest.raises(curate.CurateError, match="crawled"):
        curate.enroll(workspace, save(Path("people/kim/1.jpg"), RATED).parents[1])


def test_two_subjects_that_both_have_photos_are_never_one(workspace):
    save(Path("p/P-01/child.jpg"), jpeg(1))
    save(Path("p/p1/adult.jpg"), jpeg(2))
    added = curate.add(workspace, "p", by_folder="subject", labels=table("subject,age\nP-01,12"))
    assert added.like_minors == ["p1"]
    added = curate.add(workspace, labels=table("subject,age\np1,35"))
    assert (added.readmitted, added.like_minors) == ([], [])
    assert outcome(workspace) == {"child.jpg": "minor", "adult.jpg": "kept"}
    with pytest.raises(curate.CurateError, match="who both have photos"):
        curate.add(workspace, labels=table("subject,age\np001,35"))


def test_a_childs_row_waits_for_photos_under_another_spelling(workspace):
    save(Path("p/002/adult.jpg"), jpeg(2))
    curate.add(workspace, "p", by_folder="subject", labels=table("subject,age\n1,12\n2,30"))
    save(Path("p/001/child.jpg"), jpeg(1))
    curate.add(workspace, "p", by_folder="subject")
    assert outcome(workspace) == {"child.jpg": "minor", "adult.jpg": "kept"}


@pytest.mark.parametrize(("name", "other"), [("मीना", "मोना"), ("かな", "がな"), ("มานี", "มานะ")])
def test_a_vowel_sign_makes_another_name(workspace, name, other):
    assert loose_key(name) != loose_key(other)
    save(Path("p", name, "1.jpg"), jpeg(1))
    curate.add(workspace, "p", by_folder="subject")
    curate.forget(workspace, subjects=name)
    save(Path("p", other, "1.jpg"), jpeg(2))
    assert curate.add(workspace, "p", by_folder="subject").kept == 1
