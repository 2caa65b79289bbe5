import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import curate
from benchmarks.edits import EDITS, eyes_only, scaled
from tests.curate.duplicates.pictures import SOFT, retouched
from tests.support.database import sql
from tests.support.faces import astronaut, encoded, face, jpeg, save


def outcome(workspace):
    """For each file's name, the name of the kept file, or else its status."""
    records = curate.list_records(workspace)
    names = {record.id: record.source.rpartition("/")[2] for record in records}
    return {names[r.id]: names[r.duplicate_of] if r.duplicate_of else r.status for r in records}


def add(workspace, **pictures):
    folder = workspace.root.parent
    curate.add(workspace, [save(folder / name, picture) for name, picture in pictures.items()])
    return outcome(workspace)


def test_every_kind_of_edit_is_found(workspace):
    original, random = scaled(astronaut(), 2), np.random.default_rng(0)
    copies = {name: edit(original, random) for name, edit in EDITS.items()}
    found = add(workspace, original=original, **copies)
    (kept,) = (name for name, status in found.items() if status == "kept")
    assert found == dict.fromkeys(found, kept) | {kept: "kept"}


def test_other_photos_of_a_person_are_not_copies(workspace):
    assert set(add(workspace, **{f"p{n}": face(1, n) for n in range(1, 11)}).values()) == {"kept"}


def test_a_shared_layout_merges_nothing_but_a_screenshot_is_a_copy(workspace):
    def barred(picture):
        return ImageOps.expand(picture, (30, 260), "white")

    flat = {colour: Image.new("RGB", (200, 200), colour) for colour in ("red", "blue")}
    found = add(workspace, one=face(1), shot=barred(face(1)), other=barred(face(5)), **flat)
    assert found == {
        "one": "kept",
        "shot": "one",
        "other": "kept",
        "red": "rejected",
        "blue": "rejected",
    }


def test_a_sideways_phone_photo_is_a_copy_of_the_upright_one(workspace):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = encoded(face(1).rotate(90, expand=True), exif=exif, quality=50)
    found = add(workspace, upright=face(1), sideways=sideways)
    assert found == {"upright": "kept", "sideways": "upright"}


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_best_copy_is_kept_in_any_order(workspace, order):
    full = astronaut()
    copies = [("full", full), ("small", scaled(full, 0.7)), ("rough", encoded(full, quality=20))]
    for place in order:
        found = add(workspace, **dict([copies[place]]))
    assert found == {"full": "kept", "small": "full", "rough": "full"}


def test_likeness_does_not_chain(workspace):
    add(workspace, a=face(1), b=face(2), c=face(3))
    a, b, c = (row[0] for row in sql(workspace, "SELECT image_id FROM sources ORDER BY source"))
    sql(workspace, "UPDATE images SET cluster = 1, merit = ? WHERE id = ?", (3, a), (2, b), (1, c))
    checks = [(*sorted(pair), value) for *pair, value in ((a, b, 0.98), (b, c, 0.98), (a, c, 0.93))]
    sql(workspace, "REPLACE INTO pixel_checks VALUES (?, ?, ?, 1)", *checks)
    curate.redecide(workspace)
    assert outcome(workspace) == {"a": "kept", "b": "a", "c": "kept"}


def test_a_copys_claims_pass_to_the_kept_face(workspace, tmp_path):
    curate.add(workspace, [save(tmp_path / "best", astronaut())], attribute="young")
    curate.add(workspace, [save(tmp_path / "copy", scaled(astronaut(), 0.7))], attribute="female")
    (kept,) = curate.list_records(workspace, "kept")
    assert (kept.labels["young"], kept.labels["female"], kept.disputed) == (True, True, [])
    curate.add(workspace, [tmp_path / "copy"], attribute="old")
    (kept,) = curate.list_records(workspace, "kept")
    assert (kept.labels["young"], kept.disputed) == (None, ["old", "young"])


def test_new_limits_need_no_detection_and_spare_answered_faces(
    workspace, cli, configure, monkeypatch
):
    add(workspace, a=face(1), b=face(2), copy=encoded(face(2), quality=40))
    answered = next(r for r in cli.json("list") if r["source"].endswith("/a"))
    cli("label", answered["id"][:8], "old", "no")
    monkeypatch.setattr("curate.ingest.analysis.finder_named", None)
    configure("[quality]\nmin_eye_distance = 500")
    assert len(cli.json("filter", "--dry-run")["changes"]) == 2
    assert outcome(workspace) == {"a": "kept", "b": "kept", "copy": "b"}
    assert "too small: eye_distance" in cli("filter").stdout
    assert outcome(workspace) == {"a": "kept", "b": "rejected", "copy": "rejected"}
    configure("[duplicates]\nmin_similarity = 1")
    cli("dedup")
    assert set(outcome(workspace).values()) == {"kept"}
    assert cli.json("list")[0]["labels"]["old"] is False


def test_adding_again_makes_no_record_but_notices_a_changed_file(workspace, tmp_path):
    path = save(tmp_path / "photos/a b ñ'%.jpg", jpeg(1))
    curate.add(workspace, [path], attribute="old")
    assert curate.add(workspace, ["photos", "./photos/../photos"]).new == 0
    save(path, jpeg(2))
    assert curate.add(workspace, ["photos"]).new == 1
    (record,) = curate.list_records(workspace)
    assert (record.status, record.labels["old"]) == ("kept", None)


@pytest.mark.parametrize("finder", ["mediapipe", "dlib"])
@pytest.mark.parametrize("kind", ["darker brows", "eye shadow"])
def test_the_bare_face_does_not_take_the_label_of_its_retouched_version(
    workspace, configure, tmp_path, finder, kind
):
    configure(f'finder = "{finder}"')
    curate.add(workspace, [save(tmp_path / "before", SOFT)])
    curate.add(workspace, [save(tmp_path / "after", retouched(kind))], attribute="thick_eyebrows")
    labels = {
        Path(record.source).name: record.labels["thick_eyebrows"]
        for record in curate.list_records(workspace, "kept")
    }
    assert labels == {"before": None, "after": True}


def test_forgetting_takes_a_retouched_version_along_and_excluding_does_not(workspace, tmp_path):
    after = retouched("darker brows")
    add(workspace, before=SOFT, after=after, small=scaled(after, 0.6), other=face(1))
    curate.exclude_faces(workspace, [tmp_path / "before"])
    assert outcome(workspace) == {
        "before": "rejected",
        "after": "kept",
        "small": "after",
        "other": "kept",
    }
    curate.forget(workspace, [tmp_path / "before"])
    assert outcome(workspace) == {"other": "kept"}


@pytest.mark.parametrize("subject", [1, 2, 5, 7])
def test_a_mirror_image_never_displaces_its_original(workspace, subject):
    add(workspace, original=encoded(face(subject), quality=80))
    found = add(workspace, mirrored=encoded(ImageOps.mirror(face(subject)), "PNG"))
    assert found == {"original": "kept", "mirrored": "original"}


def test_a_kept_copy_stays_the_kept_one_when_its_original_arrives(workspace, tmp_path):
    add(workspace, small=scaled(SOFT, 0.5))
    curate.keep(workspace, [tmp_path / "small"])
    assert add(workspace, original=SOFT) == {"small": "kept", "original": "small"}


@pytest.mark.parametrize("seed", range(4))
def test_an_original_displaces_its_watermarked_copy(workspace, seed):
    add(workspace, marked=EDITS["watermarked"](SOFT, np.random.default_rng(seed)))
    assert add(workspace, original=SOFT) == {"original": "kept", "marked": "original"}


@pytest.mark.parametrize("kind", ["mirrored", "cropped", "bordered", "tilted"])
def test_an_edited_copy_of_a_forgotten_photo_stays_out(workspace, tmp_path, kind):
    add(workspace, original=SOFT)
    curate.forget(workspace, [tmp_path / "original"])
    copy = EDITS[kind](SOFT, np.random.default_rng(0))
    assert add(workspace, copy=copy, other=face(1)) == {"other": "kept"}


@pytest.mark.parametrize("seed", range(3))
def test_an_original_displaces_a_screenshot_of_it(workspace, seed):
    shown = scaled(SOFT, 1 + seed / 4)
    add(workspace, screenshot=EDITS["screenshot"](shown, np.random.default_rng(seed)))
    assert add(workspace, original=SOFT) == {"screenshot": "original", "original": "kept"}


@pytest.mark.parametrize("why", ["forgotten", "forgotten unseen", "minor", "minor later"])
def test_a_close_up_of_a_barred_photos_eyes_stays_out(workspace, tmp_path, why):
    original, ages = save(tmp_path / "original.jpg", SOFT), tmp_path / "ages.csv"
    ages.write_text("file,age\noriginal.jpg,15\n")
    if why == "forgotten unseen":
        curate.enroll(workspace, save(tmp_path / "staff/ada/photo.jpg", SOFT).parents[1])
    elif why != "minor":
        curate.add(workspace, original)
    if why.startswith("minor"):
        curate.add(workspace, original, labels=ages)
    else:
        curate.forget(workspace, original)
    close_up = eyes_only(original.read_bytes(), np.random.default_rng(0))
    found = add(workspace, close_up=close_up, other=face(1))
    assert [name for name, status in found.items() if status == "kept"] == ["other"]


def test_a_close_up_is_let_in_once_its_originals_age_is_put_right(workspace, tmp_path):
    original, ages = save(tmp_path / "original.jpg", SOFT), tmp_path / "ages.csv"
    close_up = eyes_only(original.read_bytes(), np.random.default_rng(0))
    for age in 15, 51:
        ages.write_text(f"file,age\noriginal.jpg,{age}\n")
        curate.add(workspace, original, labels=ages)
        found = add(workspace, close_up=close_up)
    assert found["close_up"] == "original.jpg"
    assert not workspace.db.images.eye_hashes()


@pytest.mark.parametrize(("saved", "label"), [("smaller", True), ("retouched", None)])
def test_a_file_keeps_its_label_when_saved_again_unless_its_eyes_changed(
    workspace, tmp_path, saved, label
):
    curate.add(workspace, [save(tmp_path / "photo", SOFT)], attribute="thick_eyebrows")
    add(workspace, photo=scaled(SOFT, 0.7) if saved == "smaller" else retouched("thinner brows"))
    (record,) = curate.list_records(workspace)
    assert record.labels["thick_eyebrows"] is label
