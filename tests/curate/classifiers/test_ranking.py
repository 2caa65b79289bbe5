import pickle
import shutil

import numpy as np
import pytest

import curate
from curate.classifiers.ranking import ranker_for, scores_of
from curate.corpus.stored import stored_face
from data_manifests.demo_labels import demo_labels
from periocular.crops import Band
from tests.support.database import sql
from tests.support.faces import subject_folders

STRANGERS = range(21, 41)


@pytest.fixture
def photos(tmp_path):
    return subject_folders(tmp_path / "strangers", STRANGERS, [1])


@pytest.fixture
def unlabelled(workspace, photos):
    curate.add(workspace, [photos])
    return workspace


def wears_glasses(source):
    return demo_labels(int(source.split("/")[-2][1:]), 1)["eyeglasses"]


def kept_images(workspace):
    return [row[0] for row in sql(workspace, "SELECT id FROM images WHERE kept_id = id")]


def test_with_no_label_a_measure_ranks_and_labels_nothing(unlabelled, cli):
    ranked = cli.json("rank", "glasses", "--limit", 4)
    assert [wears_glasses(face["source"]) for face in ranked] == [True] * 4
    assert [face["score"] for face in ranked] == sorted((f["score"] for f in ranked), reverse=True)
    assert {face["by"] for face in ranked} == {"measure"}
    assert "built-in measure" in cli("rank", "glasses").stdout
    records = {record.id: record for record in curate.list_records(unlabelled)}
    assert all(records[face["id"]].source == face["source"] for face in ranked)
    assert not any(record.origins for record in records.values())


def test_labelled_and_excluded_faces_are_left_out(unlabelled):
    first, second, *rest = curate.rank(unlabelled, "eyeglasses", limit=None)
    curate.label(unlabelled, first.id, "eyeglasses", False)
    curate.exclude_faces(unlabelled, [second.id])
    assert curate.rank(unlabelled, "eyeglasses", limit=None) == rest
    assert first.id in {face.id for face in curate.rank(unlabelled, "narrow eyes")}


def test_a_model_ranks_as_describe_scores_and_a_new_model_ranks_anew(trained, photos, cli):
    assert "No kept face lacks a label" in cli("rank", "eyeglasses").stdout
    curate.add(trained, [photos])
    seen = []
    for features in "rich", "paper":
        curate.train_attributes(trained, features=features)
        described = {d.source: d.scores["eyeglasses"] for d in curate.describe(trained, [photos])}
        ranked = curate.rank(trained, "eyeglasses")
        assert len(ranked) > 15
        for face in ranked:
            assert (face.by, face.score) == (
                "model",
                pytest.approx(described[face.source], abs=1e-3),
            )
        seen.append(ranked)
    assert seen[0] != seen[1]


def test_sensitive_attributes_never_rank_even_with_a_model(trained, cli):
    assert ranker_for(trained, "white") is None
    assert "never ranked by ethnicity" in cli.error("rank", "caucasian")
    with pytest.raises(curate.CurateError, match="sensitive"):
        scores_of(trained, "white", kept_images(trained))
    assert ranker_for(trained, "eyeglasses").names == ["eyeglasses"]


def test_what_cannot_be_ranked_says_why(workspace, cli):
    assert ranker_for(workspace, "male") is None
    assert "curate review push male" in cli.error("rank", "male")
    assert "Did you mean eyeglasses?" in cli.error("rank", "eyeglases")
    assert "holds no faces" in cli.error("rank", "eyeglasses")
    with pytest.raises(curate.CurateError, match="at least 1"):
        curate.rank(workspace, "eyeglasses", limit=0)
    assert not workspace.root.exists()


@pytest.mark.parametrize("attribute", ["eyeglasses", "narrow_eyes"])
def test_a_pickled_ranker_gives_the_stored_scores(trained, attribute):
    ranker, images = pickle.loads(pickle.dumps(ranker_for(trained, attribute))), [3, 1, 3]
    direct = [ranker(Band.of(*stored_face(trained, image).open())) for image in images]
    assert scores_of(trained, attribute, images) == pytest.approx(direct, abs=1e-4)


def test_one_reading_serves_every_measure_while_a_long_job_runs(unlabelled):
    images = kept_images(unlabelled)
    with curate.Workspace(unlabelled.root).writing():
        first = scores_of(unlabelled, "eyeglasses", images)
    shutil.rmtree(unlabelled.originals)
    assert scores_of(unlabelled, "eyeglasses", images).tolist() == first.tolist()
    assert np.isfinite(scores_of(unlabelled, "thin_eyebrows", images)).all()
    assert scores_of(unlabelled, "eyeglasses", []).shape == (0,)


def test_scores_go_with_a_forgotten_face_and_cannot_come_back(unlabelled):
    before = set(kept_images(unlabelled))
    curate.forget(unlabelled, [curate.rank(unlabelled, "eyeglasses")[0].id])
    (gone,) = before - set(kept_images(unlabelled))
    unlabelled.db.scores.store("late", [(gone, b"from a worker that was still running")])
    assert np.isnan(scores_of(unlabelled, "eyeglasses", [gone])).all()
    assert not sql(unlabelled, f"SELECT 1 FROM features WHERE image_id = {gone}")
