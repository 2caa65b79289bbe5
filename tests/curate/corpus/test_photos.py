"""What is known of a photo is the photo's, whatever becomes of its files."""

from pathlib import Path

import pytest

import curate
from curate.common.names import loose_key
from curate.review.face_list import read_faces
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


def test_a_photo_that_turns_out_to_be_a_withdrawn_subjects_is_barred_and_can_be_erased(workspace):
    curate.add(workspace, save(Path("alice/1.jpg"), jpeg(1, 6)), by_folder="subject")
    curate.add(workspace, [save(Path("q/a.jpg"), jpeg(1)), save(Path("q/copy.jpg"), RATED)])
    curate.forget(workspace, subjects="alice")
    step = curate.add(workspace, labels=table("file,subject\nq/a.jpg,alice")).step
    curate.add(workspace, Path("q").rename("renamed"))
    assert outcome(workspace) == {"a.jpg": "withdrawn", "copy.jpg": "withdrawn"}
    assert (step is not None, b"alice" in workspace.database.read_bytes()) == (True, False)
    assert len(curate.forget(workspace, subjects="alice").sources) == 2
    assert workspace.stored_originals() == []


def test_forget_reaches_the_photo_of_a_file_that_was_truncated(workspace):
    curate.add(workspace, save(Path("a.jpg"), jpeg(1)))
    curate.add(workspace, save(Path("a.jpg"), b""))
    curate.forget(workspace, curate.list_records(workspace)[0].id)
    assert curate.add(workspace, save(Path("a.jpg"), jpeg(1))).forgotten == 1
    assert workspace.stored_originals() == []


def test_a_pseudonym_does_not_make_a_child_an_adult(workspace):
    save(Path("p/alice/old.jpg"), jpeg(1))
    curate.add(workspace, "p", by_folder="subject", labels=table("subject,age\nalice,15"))
    save(Path("p/alice").rename("p/s01") / "new.jpg", jpeg(1, 6))
    curate.add(workspace, "p", by_folder="subject")
    assert outcome(workspace) == {"old.jpg": "minor", "new.jpg": "age unclear"}
    assert len(curate.add(workspace, labels=table("subject,age\ns01,25")).readmitted) == 1
    assert set(outcome(workspace).values()) == {"kept"}


def test_forget_spares_a_photo_that_was_enrolled_under_the_wrong_name(workspace):
    save(Path("g/alice/1.jpg"), jpeg(1))
    misfiled = save(Path("g/alice/2.jpg"), jpeg(2))
    curate.add(workspace, "g", by_folder="subject")
    curate.enroll(workspace, "g")
    Path("g/bob").mkdir()
    misfiled.rename("g/bob/2.jpg")
    curate.add(workspace, "g", by_folder="subject")
    assert curate.forget(workspace, subjects="alice").templates == 2
    assert outcome(workspace) == {"2.jpg": "kept"}


def test_no_decision_goes_to_the_photo_that_a_path_once_held(workspace):
    curate.add(workspace, [save(Path("a.jpg"), jpeg(1)), save(Path("b.jpg"), jpeg(2))])
    with pytest.raises(curate.CurateError, match="has changed"):
        curate.exclude_faces(workspace, save(Path("b.jpg"), jpeg(3)))
    with pytest.raises(curate.CurateError, match="has changed"):
        curate.label_table(workspace, table("file,old\nb.jpg,yes"))
    curate.exclude_faces(workspace, save(Path("a.jpg"), RATED))
    assert outcome(workspace) == {"a.jpg": "excluded", "b.jpg": "kept"}


def test_a_file_that_was_copied_and_then_deleted_has_moved(workspace):
    curate.add(workspace, save(Path("a.jpg"), jpeg(1)), attribute="old", licence="CC0")
    curate.add(workspace, save(Path("copied.jpg"), jpeg(1)))
    Path("a.jpg").unlink()
    curate.add(workspace, "copied.jpg")
    (record,) = curate.list_records(workspace)
    assert (record.labels["old"], record.licence) == (True, "CC0-1.0")


def test_a_file_on_a_disk_that_was_unplugged_gets_its_labels_back(workspace):
    curate.add(workspace, save(Path("disk/a.jpg"), jpeg(1)), attribute="old")
    Path("disk").rename("unplugged")
    curate.add(workspace, save(Path("stray.jpg"), jpeg(1)))
    curate.add(workspace, Path("unplugged").rename("disk"))
    curate.remove(workspace, "stray.jpg")
    assert curate.list_records(workspace)[0].labels["old"] is True


def test_saving_back_and_forth_keeps_a_decision(workspace):
    curate.add(workspace, save(Path("a.jpg"), RATED))
    curate.exclude_faces(workspace, "a.jpg")
    for content in jpeg(1), RATED, jpeg(1), RATED + b"again":
        curate.add(workspace, save(Path("a.jpg"), content))
        assert outcome(workspace) == {"a.jpg": "excluded"}


def test_a_file_named_like_the_start_of_an_id_does_not_label_that_record(workspace):
    curate.add(workspace, save(Path("a.jpg"), jpeg(1)))
    name = curate.list_records(workspace)[0].id[:6]
    curate.add(workspace, [save(Path(f"{name}.jpg"), jpeg(2)), save(Path("b.jpg"), jpeg(3))])
    labelled = curate.label_table(workspace, table(f"file,old\n{name},yes\nb.jpg,yes"))
    old = curate.list_records(workspace, attribute="old=yes")
    assert [Path(record.source).name for record in old] == ["b.jpg"]
    assert [problem.message for problem in labelled.problems] == [f"{name!r} matches 2 images"]
    with pytest.raises(curate.CurateError, match="matches 2 records"):
        read_faces(workspace, table(f"file\n{name}"))
