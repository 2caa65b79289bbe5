import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import curate
from attributes.classifier import AttributeClassifier
from curate.classifiers.run_file import read_run, write_run
from data_manifests.attributes import Attribute
from data_manifests.demo_labels import demo_labels
from tests.support.faces import jpeg, save

MINE = Attribute(definition='A "frame"\nin front of the eyes, à la mode.', excludes=("absent",))


@pytest.fixture
def photos():
    save(Path("new/=blank.jpg"), Image.new("RGB", (99, 99)))
    return save(Path("new/glasses.jpg"), jpeg(31)).parent


def renamed(path, names, definitions):
    run = read_run(Path(path))
    models = run.models | {"names": [names.get(name, name) for name in run.models["names"]]}
    write_run(Path(path), replace(run, models=models, definitions=definitions))


@pytest.mark.parametrize(("name", "read"), [("t.csv", pd.read_csv), ("t.parquet", pd.read_parquet)])
def test_a_model_file_and_a_folder_give_a_table_with_no_workspace(trained, photos, cli, name, read):
    _, expected = curate.describe(trained, photos)
    curate.export_model(trained, "model.npz")
    trained.close()
    shutil.rmtree(trained.root)
    for _ in range(2):
        cli("describe", photos, "--model", "model.npz", "--output", name)
    for table in read(name), curate.predict("model.npz", photos):
        assert [c for c in table if "_" in c] == [
            f"eyeglasses_{ending}" for ending in ("score", "probability", "predicted")
        ]
        blank, found = table.itertuples()
        assert (found.source, found.left) == (expected.source, expected.box[0])
        assert found.eyeglasses_score == pytest.approx(expected.scores["eyeglasses"])
        assert found.eyeglasses_predicted == expected.present["eyeglasses"]
        assert blank.reason.startswith("no face")
        assert np.isnan(blank.eyeglasses_score)
    assert not trained.root.exists()


def test_outputs_that_would_mislead_or_destroy_are_refused(trained, photos, cli):
    Path("labels.csv").write_text("source,eyeglasses\n")
    assert "no table from" in cli.error("describe", photos, "--output", "labels.csv")
    assert ".csv or .parquet" in cli.error("describe", photos, "--output", "t.xlsx")
    assert "m.npz" in cli.error("models", "export", "m.onnx")
    assert not Path("m.onnx").exists()


def test_a_model_brings_its_own_attributes(trained, photos, cli):
    curate.export_model(trained, "model.npz")
    renamed("model.npz", {"eyeglasses": "frames"}, {"frames": MINE})
    assert "frames_score" in curate.predict("model.npz", photos)
    save(Path("other/curate.toml"), b"[quality]\nmax_rival = 0.5")
    for added in ["frames"], []:
        assert cli.json("-w", "other", "models", "import", "model.npz")["defined"] == added
    other = curate.Workspace("other")
    assert other.catalogue["frames"].definition == MINE.definition
    assert other.settings.quality.max_rival == 0.5
    assert list(curate.describe(other, photos)[1].scores) == ["frames"]
    curate.export_model(other, "again.npz")
    assert read_run(Path("again.npz")).definitions["frames"].definition == MINE.definition


@pytest.mark.parametrize(
    ("name", "definitions"),
    [
        ("white", {"white": Attribute(definition="Harmless.")}),
        ("caucasian", {"caucasian": Attribute(definition="Harmless.")}),
        ("faith", {"faith": Attribute(definition="Theirs.", sensitive=True)}),
        ("undefined", {}),
    ],
)
def test_no_file_gets_a_sensitive_prediction_shown(trained, photos, name, definitions):
    curate.export_model(trained, "model.npz")
    renamed("model.npz", {"white": name}, definitions)
    assert list(curate.describe(trained, photos, model="model.npz")[1].scores) == ["eyeglasses"]


def test_a_file_that_learnt_from_a_forgotten_photo_is_refused(trained, photos):
    curate.export_model(trained, "model.npz")
    curate.forget(trained, curate.list_records(trained, "kept", split="train")[0].id)
    with pytest.raises(curate.CurateError, match="forgotten"):
        curate.predict("model.npz", photos)


@pytest.mark.parametrize(
    ("filters", "query"),
    [
        ({"predicted": "glasses"}, "eyeglasses_score > 0"),
        ({"predicted": ["eyeglasses=No", "eyeglasses>-0.7"]}, "-0.7 < eyeglasses_score <= 0"),
        ({"attribute": ["eyeglasses=yes", "white=no"]}, "eyeglasses & ~white"),
        (
            {"attribute": "eyeglasses", "value": "no", "split": "test"},
            "~eyeglasses & split == 'test'",
        ),
        ({"subject": 13, "predicted": "eyeglasses<9"}, "subject == '13'"),
    ],
)
def test_every_way_out_takes_the_same_filters(trained, cli, filters, query):
    everything = curate.to_dataframe(trained, scores=True)
    expected = set(everything.query(query, engine="python").index)
    assert 0 < len(expected) < len(everything)
    options = [part for k, own in filters.items() for v in np.ravel(own) for part in (f"--{k}", v)]
    assert {record["id"] for record in cli.json("list", "--status", "kept", *options)} == expected
    assert set(curate.FaceDataset(trained, **filters).ids) == expected
    assert set(curate.to_dataframe(trained, **filters).index) == expected
    cli("export", "out", "--private", "--scores", *options)
    table = pd.read_parquet("out/faces.parquet").set_index("record_id")
    assert table.eyeglasses_score.to_dict() == everything.eyeglasses_score[[*expected]].to_dict()
    assert "white_score" not in {*table, *everything}
    assert "filters chose" in Path("out/README.md").read_text()


def test_the_corpus_is_scored_as_describe_scores_it_and_only_if_asked(trained):
    assert "eyeglasses_score" not in curate.to_dataframe(trained)
    face = curate.to_dataframe(trained, scores=True).iloc[0]
    (described,) = curate.describe(trained, face.source)
    assert face.eyeglasses_score == pytest.approx(described.scores["eyeglasses"], abs=0.02)


def test_a_filter_of_the_wrong_type_is_refused_by_every_way_out(trained, tmp_path):
    export = partial(curate.export, folder=tmp_path / "out", private=True)
    for way in curate.list_records, curate.to_dataframe, curate.FaceDataset, export:
        for filters in {"value": False}, {"value": True}, {"subject": ["a", "b"]}, {"subject": []}:
            with pytest.raises(curate.CurateError, match="takes a string"):
                way(trained, **filters)


def test_filters_that_cannot_be_served_are_refused(trained, cli):
    assert "sensitive" in cli.error("list", "--predicted", "white")
    assert "has no model" in cli.error("list", "--predicted", "old")
    assert "NAME=no" in cli.error("list", "--predicted", "eyeglasses=maybe")
    assert "--private" in cli.error("export", "--scores")
    assert "No kept face passes" in cli.error("export", "--subject", "nobody")
    with pytest.raises(TypeError, match="predcted"):
        curate.FaceDataset(trained, predcted=None)


def test_photos_to_predictions_is_a_pipeline(photos):
    taught = [(s, p) for s in (1, 2, 3, 5, 6, 14, 17, 18, 27, 28) for p in (1, 3)]
    model = clone(make_pipeline(curate.EyeFeatures(), AttributeClassifier()))
    model.fit([jpeg(*own) for own in taught], [demo_labels(*own)["eyeglasses"] for own in taught])
    assert model.predict([photos / "glasses.jpg", jpeg(33)]).tolist() == [True, False]

    both = pd.Series(sorted(map(str, photos.iterdir())))
    with pytest.raises(curate.CurateError, match="blank"):
        model.predict(both)
    with pytest.raises(curate.CurateError, match="is a folder"):
        model.predict([photos])
    blank, found = curate.EyeFeatures(missing="nan").fit_transform(both)
    assert np.isnan(blank).all()
    assert (found == curate.extract_features(curate.Workspace(), both[1])[0].features).all()
