import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curate
from curate.classifiers.runs import model_files, runs_folder
from curate.classifiers.saved import photos_of_current_model
from periocular.storage import load_state, save_state
from tests.support.database import sql
from tests.support.faces import face, jpeg, save, subject_folders


@pytest.fixture
def colleague(tmp_path):
    opened = curate.Workspace(tmp_path / "colleague")
    yield opened
    opened.close()


def record(workspace, ending):
    return next(r for r in curate.list_records(workspace, "kept") if r.source.endswith(ending))


def predictions(workspace):
    return sql(workspace, "SELECT * FROM predictions ORDER BY 1, 2")


def numbers(workspace):
    return [run.run for run in curate.list_models(workspace)]


def test_an_earlier_run_comes_back_with_its_card_and_predictions(trained, cli):
    card = trained.models / "attributes.md"
    before = curate.describe(trained, face(27)), card.read_text(), predictions(trained)
    assert cli.json("train-attributes", "--reducer", "lda")["run"] == 2
    first, second = cli.json("models", "list")
    assert [first["current"], second["current"], second["reducer"]] == [False, True, "lda"]
    assert first["fingerprint"] == second["fingerprint"]
    assert first["date"] <= second["date"]
    assert predictions(trained) != before[2]
    cli("models", "use", 1)
    assert (curate.describe(trained, face(27)), card.read_text(), predictions(trained)) == before
    assert cli("models", "list").stdout.splitlines()[1].endswith("current")
    assert "Choose from 1, 2" in cli.error("models", "use", 3)


def test_only_changed_labels_are_fitted_and_the_result_is_that_of_a_full_refit(trained):
    curate.label(trained, record(trained, "s01/1.jpg").id, "eyeglasses", True)
    again = curate.train_attributes(trained)
    assert again.fitted == ["eyeglasses"]
    assert again.fingerprint != curate.list_models(trained)[0].fingerprint
    partial, rows = load_state(trained.attributes_file), predictions(trained)
    for path in model_files(trained):
        path.unlink()
    full = curate.train_attributes(trained)
    assert full.fitted == list(full.attributes)
    assert (full.attributes, predictions(trained)) == (again.attributes, rows)
    for key in "weights", "intercepts", "calibration":
        assert np.array_equal(load_state(trained.attributes_file)[key], partial[key])


def test_a_changed_held_out_label_is_tested_without_a_fit_and_a_new_seed_fits_all(trained):
    before = curate.train_attributes(trained).attributes["eyeglasses"].accuracy
    curate.label(trained, record(trained, "s09/1.jpg").id, "eyeglasses", True)
    again = curate.train_attributes(trained)
    assert again.fitted == []
    assert again.attributes["eyeglasses"].accuracy != before
    assert curate.train_attributes(trained, seed=1).fitted == list(again.attributes)


def test_a_run_writes_its_table_and_plot(trained):
    training = curate.train_attributes(trained)
    files = {Path(path).suffix: Path(path) for path in training.files}
    row = pd.read_csv(files[".csv"], index_col=0).loc["eyeglasses"]
    accuracy = training.attributes["eyeglasses"].accuracy
    assert row["Accuracy (%)"] == round(100 * accuracy.balanced_accuracy, 1)
    assert (row["Test yes"], row["Test no"]) == (accuracy.positives, accuracy.negatives)
    assert "eyeglasses & " in files[".tex"].read_text()
    assert [files[kind].read_bytes()[1:4] for kind in (".pdf", ".png")] == [b"PDF", b"PNG"]
    assert set(model_files(trained)) == {p for p in trained.models.rglob("*") if p.is_file()}


def test_a_folder_of_the_users_is_not_taken_for_a_run(trained):
    own = save(runs_folder(trained) / "2/accuracy.csv", b"mine")
    assert curate.train_attributes(trained).run == 3
    assert own.read_bytes() == b"mine"
    assert own not in model_files(trained)


@pytest.mark.parametrize("way", ["import", "copy"])
def test_a_model_brings_its_card_finder_and_guard_to_another_workspace(
    trained, colleague, cli, tmp_path, way
):
    if way == "import":
        cli("models", "export", "shared.npz")
        assert cli.json("models", "import", "shared.npz", "-w", colleague.root)["current"]
    else:
        curate.add(colleague, save(tmp_path / "own.jpg", face(30)))
        save(colleague.attributes_file, trained.attributes_file.read_bytes())
    assert curate.describe(colleague, face(27)) == curate.describe(trained, face(27))
    save(tmp_path / "smaller.jpg", face(1).resize((150, 183)))
    rows = ["smaller.jpg,a,gallery"]
    for name, subject, photo, role in ("a", 1, 2, "probe"), ("b", 31, 1, "gallery"):
        save(tmp_path / f"{name}.jpg", face(subject, photo))
        rows.append(f"{name}.jpg,{name},{role}")
    protocol = save(tmp_path / "protocol.csv", "\n".join(["path,subject,role", *rows]).encode())
    with pytest.raises(curate.CurateError, match=r"trained on .*smaller\.jpg"):
        curate.evaluate(colleague, protocol, methods=["attributes"])
    (run,) = curate.list_models(colleague)
    assert (run.origin, run.finder, run.current) == ("imported", trained.finder, True)
    cards = ((workspace.models / "attributes.md").read_text() for workspace in (trained, colleague))
    assert len(set(cards)) == 1


def test_an_export_names_no_path_or_subject_and_replaces_only_an_export(trained, tmp_path):
    for _ in range(2):
        curate.export_model(trained, "shared.npz")
    text = json.dumps(load_state(tmp_path / "shared.npz"), default=lambda array: None)
    assert not any(secret in text for secret in (".jpg", "s01", str(tmp_path.parent.parent)))
    own = save(tmp_path / "own.npz", b"mine")
    for target in own, trained.attributes_file, tmp_path, tmp_path / "no/model.npz":
        with pytest.raises(curate.CurateError):
            curate.export_model(trained, target)
    assert own.read_bytes() == b"mine"


def test_an_import_is_kept_once_and_waits_beside_a_current_run(trained, colleague):
    curate.import_model(colleague, trained.attributes_file)
    curate.train_attributes(trained, seed=1)
    for _ in range(2):
        imported = curate.import_model(colleague, trained.attributes_file)
    assert (imported.run, imported.current, numbers(colleague)) == (2, False, [1, 2])


def damaged(state):
    run = state["run"]
    yield state | {"weights": state["weights"][:, :-1]}
    yield state | {"weights": state["weights"] * np.nan}
    yield state | {"weights": state["weights"].astype(object)}
    yield state | {"intercepts": [0, 0]}
    yield state | {"names": ["eyeglasses", "eyeglasses"]}
    yield state | {"names": ["../up", "<b>"]}
    yield state | {"recipe": "rich-99"}
    yield state | {"finder": "other"}
    yield state | {"run": run | {"card": 7}}
    yield state | {"run": run | {"training": run["training"] | {"faces": "many"}}}
    yield state | {"run": run | {"photos": run["photos"] | {"contents": np.zeros(5, np.uint8)}}}
    yield {"method": "a matcher"}


def test_a_file_that_is_no_sound_model_is_refused_and_makes_no_workspace(
    trained, colleague, tmp_path
):
    path, whole = tmp_path / "bad.npz", trained.attributes_file.read_bytes()
    for content in (*damaged(load_state(trained.attributes_file)), pickle.dumps(1), whole[:-99]):
        (save if isinstance(content, bytes) else save_state)(path, content)
        with pytest.raises(curate.CurateError, match=r"bad\.npz|rich-99"):
            curate.import_model(colleague, path)
    assert not colleague.root.exists()


@pytest.mark.parametrize("cause", ["forgotten", "minor"])
def test_a_run_that_learnt_from_an_erased_photo_goes_nowhere(trained, cli, tmp_path, cause):
    curate.train_attributes(trained, seed=1)
    curate.export_model(trained, "shared.npz")
    source = record(trained, "s01/1.jpg").source
    if cause == "forgotten":
        assert "shared.npz" in " ".join(curate.forget(trained, [source]).left_behind)
    else:
        table = save(tmp_path / "ages.csv", f"file,age\n{source},12".encode())
        curate.add(trained, [source], labels=[table])
    assert [(run.run, run.stale) for run in curate.list_models(trained)] == [(2, True)]
    for command in ("export", "again.npz"), ("use", 2), ("import", "shared.npz"):
        assert "learnt from a photo" in cli.error("models", *command)
    curate.train_attributes(trained)
    assert [path.name for path in runs_folder(trained).iterdir()] == ["3"]
    assert len(sql(trained, "SELECT * FROM run_predictions")) == len(predictions(trained))
    assert "learnt from a photo" in cli.error("models", "import", "shared.npz")
    cli("models", "export", "shared.npz")


def test_forgetting_a_held_out_photo_leaves_the_runs_and_none_of_its_scores(trained):
    curate.train_attributes(trained, seed=1)
    before = sql(trained, "SELECT DISTINCT image_id FROM run_predictions")
    assert not curate.forget(trained, [record(trained, "s09/1.jpg").source]).stale
    assert len(sql(trained, "SELECT DISTINCT image_id FROM run_predictions")) == len(before) - 1
    assert curate.use_model(trained, 1).current


def test_an_imported_run_goes_stale_when_a_copy_of_its_photo_is_forgotten(
    trained, colleague, tmp_path
):
    curate.import_model(colleague, trained.attributes_file)
    curate.add(colleague, copy := save(tmp_path / "copy.jpg", face(1).resize((150, 183))))
    assert curate.forget(colleague, [str(copy)]).stale == ["attributes"]


@pytest.mark.parametrize("size", [None, (150, 183)])
def test_forgetting_a_file_reaches_an_imported_run_without_a_corpus(
    trained, colleague, tmp_path, size
):
    curate.import_model(colleague, trained.attributes_file)
    photo = save(tmp_path / "sent.jpg", face(1).resize(size) if size else jpeg(1))
    assert curate.forget(colleague, photo).stale == ["attributes"]


def test_a_classifier_that_two_runs_share_differs_by_exactly_nothing(trained):
    curate.train_attributes(trained)
    assert curate.compare_models(trained, 1, 2).mean.interval == (0, 0)


def test_unlabelled_faces_that_set_a_threshold_count_as_learnt_from(trained, tmp_path):
    curate.add(trained, subject_folders(tmp_path / "more", range(21, 27), (1,)))
    curate.train_attributes(trained)
    before = photos_of_current_model(trained).hashes
    sql(trained, "UPDATE labels SET origin = 'annotator' WHERE attribute = 'eyeglasses'")
    assert curate.train_attributes(trained).fitted == ["eyeglasses"]
    assert photos_of_current_model(trained).hashes > before


def test_a_run_goes_with_its_folder_unless_it_is_current(trained):
    curate.train_attributes(trained, seed=1)
    shutil.rmtree(runs_folder(trained))
    assert [(r.seed, r.current, r.origin) for r in curate.list_models(trained)] == [
        (1, True, "trained")
    ]


def test_an_erasure_that_is_run_again_still_names_the_exported_model(
    trained, tmp_path, monkeypatch
):
    def kill(*_):
        raise KeyboardInterrupt

    curate.export_model(trained, tmp_path / "sent.npz")
    curate.train_attributes(trained)
    photo = save(tmp_path / "photo.jpg", jpeg(1))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("curate.erasure.delete._delete_rows", kill)
        curate.forget(trained, photo)
    assert numbers(trained) == [2]
    assert "sent.npz learnt from it" in str(curate.forget(trained, photo).left_behind)
