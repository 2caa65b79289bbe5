import numpy as np
import pytest

import curate
from tests.support.faces import face, save, subject_folders


@pytest.fixture
def rows(trained):
    """Record ids in no particular order, and vectors whose first column tells `white`."""
    random = np.random.default_rng(0)
    records = random.permutation(curate.list_records(trained, "kept"))
    vectors = random.normal(size=(len(records), 6))
    vectors[:, 0] += [20 * record.labels["white"] for record in records]
    return [record.id for record in records], vectors * 1e5


def test_rows_are_matched_by_id_and_faces_without_one_are_left_out(trained, rows):
    ids, vectors = rows
    training = curate.train_attributes(trained, embeddings=vectors[5:], record_ids=ids[5:])
    assert (training.faces, training.without_embedding) == (len(ids) - 5, 5)
    assert training.attributes["white"].accuracy.balanced_accuracy == 1
    assert curate.compare_models(trained).attributes["white"].second == 1
    again = curate.train_attributes(trained, embeddings=vectors[:4:-1], record_ids=ids[:4:-1])
    assert again.fitted == []
    changed = curate.train_attributes(trained, embeddings=-vectors[5:], record_ids=ids[5:])
    assert changed.fitted == list(changed.attributes)


def test_such_a_run_says_that_it_cannot_describe_or_be_fused(trained, cli, rows, tmp_path):
    np.savez("own.npz", ids=rows[0], embeddings=rows[1])
    assert "cannot describe" in cli("train-attributes", "--embeddings", "own.npz").stdout
    photo, people = save(tmp_path / "a.jpg", face(27)), tmp_path / "people"
    assert "embeddings" in cli.error("describe", photo)
    assert "embeddings" in cli.error("train-matcher", subject_folders(people, (21, 22), (1, 2)))
    assert cli.json("audit")["counts"]["white"] == 0
    cli("models", "use", 1)
    assert cli.json("describe", photo)[0]["scores"]


def test_wrong_embeddings_are_refused_with_the_cause(trained, rows, tmp_path):
    ids, vectors = rows
    np.save("bare.npy", vectors)
    np.savez("objects.npz", ids=np.array(ids, object), embeddings=vectors)
    for given, names, cause in [
        (vectors, None, "record ids"),
        (None, ids, "without the embeddings"),
        (vectors.T, ids, "one row of numbers for each id"),
        (vectors.astype(str), ids, "must be numbers"),
        ([[1, 2], [3]], ids[:2], "same length"),
        (np.r_[vectors[1:], vectors[:1] * np.nan], ids, ids[-1]),
        (vectors, [*ids[:-1], ids[0]], "2 rows"),
        (vectors, [*ids[:-1], "a.jpg"], "a.jpg"),
        (vectors[:3], ids[:3], "have no embedding"),
        ("bare.npy", None, "no .npz file"),
        (tmp_path / "objects.npz", None, "Python objects"),
        ("missing.npz", None, "cannot be read"),
    ]:
        with pytest.raises(curate.CurateError, match=cause):
            curate.train_attributes(trained, embeddings=given, record_ids=names)
    assert len(curate.list_models(trained)) == 1
