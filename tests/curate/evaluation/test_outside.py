"""The user's own embeddings and scores, and the tables of a run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import curate
from tests.support.faces import subject_folders

PATHS = [f"s{subject}/{photo}.jpg" for subject in range(21, 25) for photo in (1, 2)]
# The last subject's probe is nearest to the first subject.
VECTORS = np.eye(4)[[0, 0, 1, 1, 2, 2, 3, 0]] + np.random.default_rng(0).random((8, 4)) / 5


@pytest.fixture(autouse=True)
def protocol(isolated):
    subject_folders(Path(), range(21, 25), (1, 2))
    rows = {"path": PATHS, "subject": [p[:3] for p in PATHS], "role": ["gallery", "probe"] * 4}
    pd.DataFrame(rows).to_csv("protocol.csv", index=False)


def evaluate(workspace, **models):
    return curate.evaluate(workspace, "protocol.csv", methods=["ulbp"], **models).methods


def pairs(column, values):
    rows = [(p, g, values[i, j]) for i, p in enumerate(PATHS) for j, g in enumerate(PATHS) if i > j]
    return pd.DataFrame(rows, columns=["probe", "gallery", column])


def test_every_form_of_a_models_results_gives_the_same_figures(cli):
    cosines = cosine_similarity(VECTORS)
    np.savez("arrays.npz", paths=PATHS, embeddings=7 * VECTORS)
    pd.DataFrame(VECTORS).assign(path=PATHS)[::-1].to_csv("table.csv", index=False)
    pd.DataFrame(VECTORS).assign(path=PATHS, id=range(8), notes="ok").to_csv("indexed.csv")
    pairs("score", cosines).to_csv("scores.csv", index=False)
    pairs("distance", 1 - cosines).to_csv("distances.csv", index=False)
    options = [f"--embeddings={name}" for name in ("arrays.npz", "table.csv", "indexed.csv")]
    options += ["--scores=scores.csv", "--scores=distances.csv"]
    result = cli.json("evaluate", "protocol.csv", "--method", "ulbp", *options)
    assert list(result["methods"]) == ["ulbp", "arrays", "table", "indexed", "scores", "distances"]
    assert result["settings"]["embedding_values"] == {"arrays": 4, "table": 4, "indexed": 4}
    figures = [own["conditions"]["all"] for own in result["methods"].values()][1:]
    assert [own["rank1"] for own in figures] == [0.75] * 5
    assert [own["d_prime"] for own in figures] == pytest.approx([figures[0]["d_prime"]] * 5)
    saved = pd.read_csv(Path(result["folder"]) / "scores/arrays-0.csv").iloc[:, 3:]
    assert saved.to_numpy() == pytest.approx(cosines[1::2, ::2])


def test_a_photo_without_an_embedding_is_a_miss(workspace):
    given = dict(zip(PATHS, VECTORS, strict=True)) | {PATHS[3]: np.full(4, np.nan)}
    del given[PATHS[1]]
    figures = evaluate(workspace, embeddings={"mine": given})["mine"].conditions["all"]
    assert (figures.rank1, figures.probes, figures.unscored) == (0.25, 4, 2)


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("mine", {"elsewhere.jpg": [1, 2]}, "None of the paths"),
        ("mine", {PATHS[0]: [1, 2], PATHS[1]: [1]}, "all of one length"),
        ("mine", {PATHS[0]: [1, np.inf]}, "gaps or infinite"),
        ("mine", VECTORS, "does not say which photo"),
        ("mine", "missing.npz", "cannot be read"),
        ("mine", "bare.npy", "does not say which photo"),
        ("ULBP", {PATHS[0]: [1, 2]}, "its own name"),
    ],
)
def test_unusable_embeddings_are_refused_before_any_work(workspace, name, given, cause):
    with pytest.raises(curate.CurateError, match=cause):
        evaluate(workspace, embeddings={name: given})
    assert not workspace.runs.exists()


def test_a_table_without_a_single_score_is_refused(workspace):
    pairs("score", np.full((8, 8), np.nan)).to_csv("scores.csv", index=False)
    with pytest.raises(curate.CurateError, match="no score for any pair"):
        evaluate(workspace, scores={"mine": "scores.csv"})


def test_a_list_of_some_pairs_gives_no_ranks(workspace):
    pairs("score", cosine_similarity(VECTORS))[::2].to_csv("some.csv", index=False)
    with pytest.raises(curate.CurateError, match="every probe scored against every gallery"):
        evaluate(workspace, scores={"mine": "some.csv"})
    assert not workspace.runs.exists()


def test_a_run_holds_its_tables_and_plots_for_a_paper(workspace):
    name, given = "=my_model $1", dict(zip(PATHS, VECTORS, strict=True))
    result = curate.evaluate(workspace, "protocol.csv", methods=["ulbp"], embeddings={name: given})
    run = Path(result.folder)
    accuracy = pd.read_csv(run / "tables/accuracy.csv")
    assert accuracy["all"].tolist() == [100 * result.conditions["all"].rank1, 75]
    assert not accuracy.Method[1].startswith("=")
    assert r"=my\_model \$1 & 75.00 \\" in (run / "tables/accuracy.tex").read_text()
    scatter = pd.read_csv(run / "tables/scatter.csv")
    assert scatter.Ratio.tolist() == [round(result.methods["ulbp"].scatter_ratio, 2)]
    assert all((run / f"{plot}.pdf").read_bytes().startswith(b"%PDF") for plot in ("cmc", "det"))
    assert "only 4 subjects" in result.cautions[0]


@pytest.mark.parametrize("form", ["list", "fixed", "python", "numpy"])
def test_embeddings_in_one_column(workspace, form):
    vectors = [*VECTORS[:3], None, *VECTORS[4:]] if form != "fixed" else list(VECTORS)
    table = pd.DataFrame({"path": PATHS, "box": [[1, 2, 3, 4]] * 8, "embedding": vectors, "n": 0.5})
    if form == "fixed":
        table = table.astype({"embedding": pd.ArrowDtype(pa.list_(pa.float64(), 4))})
    if form == "python":
        table["embedding"] = [None if v is None else v.tolist() for v in vectors]
    (table.to_parquet if form in ("list", "fixed") else table.to_csv)("mine")
    clean = {path: v for path, v in zip(PATHS, vectors, strict=True) if v is not None}
    methods = evaluate(workspace, embeddings={"mine": "mine", "clean": clean})
    mine, expected = (methods[name].conditions["all"] for name in ("mine", "clean"))
    assert (mine.rank1, mine.d_prime) == pytest.approx((expected.rank1, expected.d_prime))


def test_two_columns_of_vectors_are_refused(workspace):
    pd.DataFrame({"path": PATHS, "a": list(VECTORS), "b": list(VECTORS)}).to_parquet("mine")
    with pytest.raises(curate.CurateError, match="either a or b"):
        evaluate(workspace, embeddings={"mine": "mine"})


@pytest.mark.parametrize(
    "given", [{"embeddings": VECTORS}, {"scores": VECTORS}, {"scores": {"mine": VECTORS}}]
)
def test_a_bare_array_is_refused_with_the_form_to_use(workspace, given):
    with pytest.raises(curate.CurateError, match=r"Give (your model a name|scores as the path)"):
        evaluate(workspace, **given)
