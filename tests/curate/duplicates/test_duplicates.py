import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import curate
from benchmarks.edits import EDITS, scaled
from curate.duplicates.index import HashIndex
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
    assert list(found.values()).count("kept") == 1
    assert len(set(found.values())) == 2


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
    found = add(
        workspace, upright=face(1), sideways=encoded(face(1).rotate(90, expand=True), exif=exif)
    )
    assert sorted(found.values())[0] == "kept"
    assert len(set(found.values())) == 2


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
    sql(workspace, "REPLACE INTO pixel_checks VALUES (?, ?, ?)", *checks)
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


@given(st.integers(0, 499), st.sets(st.integers(0, 255), max_size=14))
def test_the_index_nominates_a_near_hash_first_and_few_others(target, flipped):
    prints = np.random.default_rng(0).integers(0, 256, (500, 96), np.uint8)
    index, bits = HashIndex(), np.unpackbits(prints[target])
    index.add(list(range(500)), prints.tobytes())
    bits[list(flipped)] ^= 1
    assert index.candidates(np.packbits(bits).tobytes()) == [target]
