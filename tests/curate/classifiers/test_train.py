import numpy as np
import pytest

import curate
from curate.corpus.splits import place_faces
from periocular.storage import load_state, save_state
from tests.support.database import relabel, sql
from tests.support.faces import face, save, subject_folders


def source_of(workspace, ending):
    return next(
        record for record in curate.list_records(workspace) if record.source.endswith(ending)
    )


def test_training_again_uses_the_cache_and_gives_the_same_model(trained, cli, monkeypatch):
    before = load_state(trained.attributes_file)["weights"]
    monkeypatch.setattr("curate.classifiers.feature_cache.start_workers", None)
    result = cli.json("train-attributes")
    assert np.array_equal(load_state(trained.attributes_file)["weights"], before)
    glasses = result["attributes"]["eyeglasses"]
    assert glasses["basis"] == "verified"
    assert glasses["accuracy"]["auc"] > 0.9
    assert "curate review push thick_eyebrows" in result["skipped"]["thick_eyebrows"]
    assert "| eyeglasses | verified |" in (trained.models / "attributes.md").read_text()


def test_a_brow_model_is_the_same_whether_it_is_fitted_alone_or_with_others(trained):
    sql(
        trained,
        "INSERT INTO statements (topic, value, attribute, origin, voice, channel, drawn, seen, "
        "sighting) SELECT topic, value, 'arched_eyebrows', origin, voice, channel, 0, 0, sighting "
        "FROM statements WHERE attribute = 'white'",
    )
    relabel(trained)
    assert curate.train_attributes(trained).fitted == ["arched_eyebrows"]
    alone = load_state(trained.attributes_file)["weights"]
    sql(trained, "DELETE FROM run_predictions")
    assert len(curate.train_attributes(trained).fitted) > 1
    assert np.array_equal(load_state(trained.attributes_file)["weights"], alone)


def test_held_out_labels_do_not_touch_the_model(trained):
    before = load_state(trained.attributes_file)
    sql(
        trained,
        "UPDATE statements SET value = NOT value FROM sources "
        "WHERE number = sighting AND topic = 'label' AND split = 'test'",
    )
    relabel(trained)
    assert curate.train_attributes(trained).attributes["eyeglasses"].accuracy.auc < 0.1
    assert np.array_equal(load_state(trained.attributes_file)["weights"], before["weights"])


def test_a_figure_against_keywords_says_so(trained, cli):
    sql(trained, "UPDATE statements SET origin = 'keyword'")
    relabel(trained)
    output = cli("train-attributes").stdout
    assert "against keywords only" in output
    assert "No labels to train on" in output
    assert "thick_eyebrows: 0 yes" not in output


def test_the_users_own_labels_test_a_model_only_if_they_cover_the_held_out_faces(trained):
    sql(trained, "UPDATE labels SET origin = 'correction', drawn = 0")
    assert curate.train_attributes(trained).attributes["eyeglasses"].basis == "verified"
    sql(trained, "DELETE FROM labels WHERE image_id % 4 = 0")
    assert curate.train_attributes(trained).attributes["eyeglasses"].accuracy is None


def test_sides_stay_as_the_corpus_grows_and_a_subject_has_one(workspace, tmp_path):
    photos = subject_folders(tmp_path / "photos", range(1, 12), (1, 4))
    curate.add(workspace, photos.glob("*/1.jpg"))
    before = place_faces(workspace)
    table = "file,subject\n" + "".join(
        f"{path},{path.parent.name}\n" for path in photos.glob("*/*")
    )
    curate.add(workspace, [photos], labels=[save(tmp_path / "t.csv", table.encode())])
    after = place_faces(workspace)
    assert {place.held_out for place in before.values()} == {True, False}
    assert all(after[image].held_out == place.held_out for image, place in before.items())
    assert len(set(after.values())) == 11


def test_describe_scores_any_face_but_never_a_sensitive_attribute(trained, cli, tmp_path):
    photos = {
        "a-glasses": face(27),
        "b-none": face(29),
        "c-tiny": face(28).resize((56, 68)),
        "d-junk": b"x",
    }
    paths = [save(tmp_path / f"{name}.jpg", picture) for name, picture in photos.items()]
    glasses, none, tiny, junk = cli.json("describe", *paths)
    assert glasses["scores"]["eyeglasses"] > 0 > none["scores"]["eyeglasses"]
    assert glasses["probabilities"]["eyeglasses"] > 0.5
    assert (glasses["present"], none["present"]) == ({"eyeglasses": True}, {"eyeglasses": False})
    assert list(tiny["scores"]) == ["eyeglasses"]
    assert (junk["scores"], junk["reason"][:12]) == ({}, "not an image")


def test_audit_lists_wrong_labels_until_a_person_decides(trained, cli):
    planted = [source_of(trained, f"s{subject:02}/1.jpg").id for subject in (1, 3, 5, 10, 11)]
    sql(
        trained,
        "UPDATE statements SET value = 1 FROM sources "
        "WHERE number = sighting AND sources.id = ? AND attribute = 'eyeglasses'",
        *zip(planted),
    )
    relabel(trained)
    curate.train_attributes(trained)
    sql(trained, "UPDATE predictions SET suspect = 1 WHERE attribute = 'white'")
    audit = cli.json("audit")
    found = [suspect["id"] for suspect in audit["suspects"]]
    assert len(set(found) & set(planted)) >= max(3, len(found) - 2)
    assert audit["counts"]["white"] > 50
    cli("label", found[0], "eyeglasses", "yes")
    assert found[0] not in cli("audit").stdout


@pytest.mark.parametrize("options", [("--features", "paper"), ("--reducer", "pca")])
def test_the_papers_variants_train(trained, cli, options):
    assert (
        cli.json("train-attributes", *options)["attributes"]["eyeglasses"]["accuracy"]["auc"] > 0.75
    )


def test_an_attribute_of_the_users_own_trains_and_fuses_and_a_disabled_one_does_not(
    trained, cli, configure, tmp_path
):
    configure('disabled_attributes = ["white"]\n[attributes.frames]\ndefinition = "Has frames."')
    rows = "".join(f"{r.source},{r.labels['eyeglasses']}\n" for r in curate.list_records(trained))
    save(tmp_path / "t.csv", f"file,frames\n{rows}".encode())
    cli("add", curate.list_records(trained)[0].source, "--labels", "t.csv")
    assert list(cli.json("train-attributes")["attributes"]) == ["eyeglasses", "frames"]
    people = subject_folders(tmp_path / "people", range(21, 24), (1, 2))
    assert cli.json("train-matcher", people)["attributes"] == ["eyeglasses", "frames"]
    assert "white" not in cli("status").stdout + cli("list", "--json").stdout


def test_a_model_of_other_features_is_refused(trained, cli, tmp_path):
    save_state(trained.attributes_file, load_state(trained.attributes_file) | {"recipe": "rich-0"})
    assert "train-attributes" in cli.error("describe", save(tmp_path / "a.jpg", face(1)))


def test_two_names_for_one_photo_are_one_person(workspace, tmp_path):
    for name, photo in ("a", 1), ("copy", 1), ("b", 4):
        save(tmp_path / f"p/{name}.jpg", face(1, photo))
    table = save(tmp_path / "t.csv", b"file,subject\np/a.jpg,b0\np/b.jpg,b0\np/copy.jpg,a7")
    curate.add(workspace, ["p"], labels=[table])
    assert len(set(place_faces(workspace).values())) == 1


def test_audit_finds_a_table_of_corrections_and_lists_an_error_of_two_attributes_once(trained):
    records = curate.list_records(trained, "kept")
    flipped = {source_of(trained, f"s{subject:02}/1.jpg").id for subject in (1, 5, 9, 10)}
    values = {r.id: r.labels["eyeglasses"] != (r.id in flipped) for r in records}
    rows = "".join(f"{id_},{value},{not value}\n" for id_, value in values.items())
    curate.label_table(trained, save(trained.root / "t.csv", f"id,male,female\n{rows}".encode()))
    curate.train_attributes(trained)
    suspects = [s for s in curate.audit(trained).suspects if s.id in flipped]
    assert len({suspect.id for suspect in suspects}) == len(suspects) >= 3
    assert {(suspect.attribute, suspect.origin) for suspect in suspects} == {("male", "correction")}
    curate.label(trained, suspects[0].id, "male", suspects[0].label)
    assert suspects[0].id not in [suspect.id for suspect in curate.audit(trained).suspects]
