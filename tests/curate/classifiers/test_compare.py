from pathlib import Path

import pandas as pd
import pytest

import curate
from curate.classifiers.runs import model_files
from tests.support.database import sql
from tests.support.faces import save, subject_folders


def test_two_runs_on_the_same_data_get_their_own_figures_and_a_paired_interval(trained, cli):
    assert "only one run" in cli.error("models", "compare")
    runs = [curate.train_attributes(trained, features=name) for name in ("rich", "paper")]
    result = curate.compare_models(trained)
    assert (result.first, result.second, result.faces) == (2, 3, runs[0].held_out)
    for name, paired in result.attributes.items():
        first, second = (run.attributes[name].accuracy.balanced_accuracy for run in runs)
        assert (paired.first, paired.second, paired.difference) == (first, second, second - first)
        assert paired.interval[0] < paired.difference < paired.interval[1]
    assert curate.compare_models(trained, 1, 2).mean.difference == 0
    assert "Mean" in cli("models", "compare", 1).stdout


def test_faces_that_an_imported_run_learnt_from_are_not_compared_on(trained, tmp_path):
    """The colleague trains on subject 9, whom this workspace holds out, with the other finder."""
    colleague = curate.Workspace(tmp_path / "colleague")
    other = "mediapipe" if trained.finder == "dlib" else "dlib"
    save(colleague.settings_file, f'finder = "{other}"'.encode())
    photos = subject_folders(tmp_path / "photos", (9, 1, 6, 14), (1, 3, 4, 6, 7, 9))
    rows = [f"{p},train,{p.parent.name in ('s06', 's14')}" for p in photos.glob("*/*")]
    table = save(tmp_path / "t.csv", "\n".join(["file,split,eyeglasses", *rows]).encode())
    curate.add(colleague, [photos], labels=[table])
    curate.train_attributes(colleague)
    colleague.close()
    imported = curate.import_model(trained, colleague.attributes_file)
    result = curate.compare_models(trained, 1, imported.run)
    shared = [r for r in curate.list_records(colleague, "kept") if "s09" in r.source]
    ((held_out,),) = sql(
        trained, "SELECT count(*) FROM images WHERE split = 'test' AND kept_id = id"
    )
    assert imported.finder == other
    assert 12 <= result.faces <= held_out - len(shared) < held_out
    assert result.skipped == {"white": "only run 1 has a model of it"}


def test_one_command_compares_the_reducers_and_leaves_the_current_run(trained, cli):
    assert "LDA less PLS" in cli("models", "compare-reducers").stdout
    runs = curate.list_models(trained)
    assert [(run.reducer, run.current) for run in runs] == [
        ("pls", True), ("pls", False), ("pca", False), ("lda", False)
    ]  # fmt: skip
    table = Path(runs[1].folder, "reducers.csv")
    means = pd.read_csv(table, index_col=0).loc["Mean"].tolist()
    assert means == pytest.approx([100 * run.balanced_accuracy for run in runs[1:]], abs=0.051)
    assert table.with_suffix(".pdf") in model_files(trained)
