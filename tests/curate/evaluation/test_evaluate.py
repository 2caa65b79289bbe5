import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import curate
from curate.evaluation.protocol import read_protocol
from curate.tables.cells import write_csv
from curate.tables.positions import COLUMNS
from periocular.crops import Framing, eyes_of
from periocular.image import Picture
from tests.support.faces import encoded, face, jpeg, locate, save, subject_folders

HEADER = ("path", "subject", "role", "condition", "fold")


def rows_of(subjects, photos=(1, 2, 3)):
    subject_folders(Path(), subjects, photos)
    return [
        [f"s{s:02}/{p}.jpg", f"s{s:02}", "probe" if p > 1 else "gallery", f"photo {p}", s % 2]
        for s in subjects
        for p in photos
    ]


def protocol(rows, *extra):
    return save(Path("protocol.csv"), write_csv((*HEADER, *extra), rows))


def test_figures_follow_from_the_score_files_and_failures_are_misses(cli):
    rows = rows_of(range(21, 28))
    for number, name in enumerate(("s21/2.jpg", "s22/1.jpg")):
        save(Path(name), Image.new("RGB", (99 + number, 99)))
    result = cli.json("evaluate", protocol(rows))
    figures = result["conditions"]["photo 2"]
    assert (figures["probes"], figures["unscored"], figures["gallery"]) == (7, 2, 4)
    assert (result["failures"], result["attributes_used"]) == ({"no face": 2}, "0 of 15")

    run, hits = Path(result["folder"]), 0
    for file in run.glob("scores/fused-*.csv"):
        scores = pd.read_csv(file).query("condition == 'photo 2'").set_index("subject").iloc[:, 2:]
        hits += sum(
            f"/{name}/" in row.idxmax() for name, row in scores.dropna(how="all").iterrows()
        )
    assert figures["rank1"] == pytest.approx(hits / 7)
    assert hits >= 3
    assert json.loads((run / "results.json").read_text()) == result
    assert all(Image.open(run / name).width > 400 for name in ("cmc.png", "det.png"))
    assert cli.json("evaluate", "protocol.csv", "--method", "ulbp")["folder"] != result["folder"]


def test_a_folder_gives_four_folds_and_shuffled_names_give_chance(workspace, tmp_path):
    photos = [(subject, photo) for subject in range(1, 41) for photo in (1, 4, 7)]
    for (subject, photo), other in zip(
        photos, np.random.default_rng(0).permutation(120), strict=True
    ):
        save(tmp_path / f"true/{subject}/{photo}.jpg", jpeg(subject, photo))
        save(tmp_path / f"shuffled/{subject}/{photo}.jpg", jpeg(*photos[other]))
    true, shuffled = (
        curate.evaluate(workspace, name).conditions["all"] for name in ("true", "shuffled")
    )
    assert (true.probes, true.gallery) == (120, 10)
    assert true.rank1 > 0.9
    assert shuffled.rank1 < 0.2
    assert 0.4 < shuffled.eer < 0.6


def test_a_sitting_does_not_match_itself_and_galleries_are_compared(cli):
    rows = rows_of(range(21, 25))
    for row in rows:
        row[2] = "probe" if row[3] == "photo 3" else "gallery"
        row[4:] = 0, "first" if row[3] == "photo 1" else "second"
    methods = "--method", "gist+clbp", "--method", "ulbp"
    table = cli.json("evaluate", protocol(rows, "session"), *methods)["methods"]["gist+clbp"][
        "by_gallery"
    ]
    assert table["photo 2"]["photo 3"] == {"rank1": 0, "eer": None}
    assert table["photo 1"]["photo 3"]["rank1"] >= 0.5
    assert "by gallery" in cli("evaluate", "protocol.csv", *methods).stdout
    assert "must be trained" in cli.error("evaluate", "protocol.csv", "--method", "fused")
    assert list(cli.json("evaluate", "protocol.csv")["methods"]) == ["untrained"]


def test_eye_only_images_are_paired(cli):
    rows = []
    for path, subject, role, *_ in rows_of(range(21, 26), (1, 2)):
        picture = Picture(Path(path).read_bytes())
        right, left = eyes_of(picture, locate(picture), Framing()).crops
        for eye, crop in ("Right", right), ("L", left[:, ::-1]):
            file = save(Path(f"{path}.{eye}.jpg"), Image.fromarray(crop).resize((400, 377)))
            rows.append([file, subject, role, "near", 0, eye, role])
    arguments = "evaluate", protocol(rows, "eye", "pair"), "--method", "gist+clbp"
    both, left = (
        cli.json(*arguments, *more)["conditions"]["near"] for more in ((), ("--eye", "left"))
    )
    assert (both["probes"], left["probes"]) == (5, 5)
    assert both["rank1"] >= 0.8
    assert both["d_prime"] != left["d_prime"]


def test_given_corners_place_the_crop_of_an_image_of_one_eye(cli):
    rows, corners = [], []
    for path, subject, role, *_ in rows_of(range(21, 26), (1, 2)):
        picture = Picture(Path(path).read_bytes())
        # The image shows two people's eyes, and only the position says which one is meant.
        sheet = Image.new("RGB", (600, 240), "grey")
        sheet.paste(face(3).crop((20, 62, 92, 130)).resize((241, 227)), (180, 0))
        left = 0 if role == "gallery" else 359
        sheet.paste(
            Image.fromarray(eyes_of(picture, locate(picture), Framing()).crops[0]), (left, 5)
        )
        rows.append([save(Path(f"{path}.eye.jpg"), sheet), subject, role, "near", 0, "right"])
        corners.append([rows[-1][0], left + 70, 141, left + 170, 141])
    save(Path("corners.csv"), write_csv(("path", *COLUMNS), corners))
    options = "--method", "gist+clbp", "--eye-positions", "corners.csv"
    assert (
        cli.json("evaluate", protocol(rows, "eye"), *options)["conditions"]["near"]["rank1"] >= 0.8
    )


def test_attributes_are_left_out_where_they_would_see_more_than_the_matcher(trained, cli):
    path = protocol(rows_of(range(21, 27), (1, 2)))
    for option in ["--no-brows"], ["--eye", "right"]:
        assert cli.json("evaluate", path, *option)["attributes_used"] == "0 of 15"
    assert cli.json("evaluate", path)["attributes_used"] == "2 of 15"


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (4, 0, "two folds"),
        (0, "copy.jpg", "both gallery and probe"),
        (0, "s22/1.jpg", "two subjects"),
        (0, "missing.jpg", "line 3: there is no file"),
        (1, "S21", "the same way"),
        (2, "query", "line 3: the role"),
    ],
)
def test_a_protocol_that_would_mislead_is_refused(cli, workspace, column, value, cause):
    rows = rows_of(range(21, 25))
    save(Path("copy.jpg"), jpeg(21, 1))
    rows[1][column] = value
    assert cause in cli.error("evaluate", protocol(rows))
    assert not workspace.runs.exists()


def test_attribute_models_that_saw_a_test_photo_are_refused(trained, cli):
    path = protocol(rows_of(range(21, 27), (1, 2)))
    for seen in face(1, 3).resize((150, 183)), jpeg(1, 3):
        save(Path("s23/2.jpg"), seen)
        assert "Leave the attributes out" in cli.error("evaluate", path)
    assert not any(trained.runs.iterdir())
    cli("evaluate", path, "--no-attributes")


def test_a_protocol_reads_the_same_after_a_spreadsheet(workspace):
    rows = [[*row, 1] for row in rows_of(range(21, 25))]
    clean = read_protocol(workspace, protocol(rows, "session").resolve(), curate.Capture(), 0)
    lines = [
        f"{path}; {who};{role.upper()};{what};{fold},0;1E+00"
        for path, who, role, what, fold, _ in rows
    ]
    text = "\r\n".join(["Study 4", "Path;Subject;Role;Condition;Fold;Session", ";;;;;", *lines])
    saved = save(Path("saved.csv"), text.replace("/", "\\").encode("utf-8-sig")).resolve()
    assert read_protocol(workspace, saved, curate.Capture(), 0) == clean


def test_a_gallery_photo_in_another_format_is_no_probe(cli):
    path = protocol(rows_of(range(21, 25)))
    save(Path("s21/2.jpg"), encoded(face(21, 1), "PNG"))
    assert "both gallery and probe" in cli.error("evaluate", path, "--method", "ulbp")


def test_the_open_set_rate_counts_faceless_probes_but_not_strangers(cli):
    rows = [[*row[:4], 0] for row in rows_of(range(21, 33), (1, 2)) + rows_of([33], [2])]
    for subject in 22, 24:
        save(Path(f"s{subject}/2.jpg"), Image.new("RGB", (70 + subject, 99)))
    figures = cli.json("evaluate", protocol(rows), "--method", "untrained")["conditions"]["photo 2"]
    assert (figures["rank1"], figures["open_set"]) == (10 / 13, {"0.01": None, "0.1": 10 / 12})


@pytest.mark.parametrize("missing", ["NA", "nan", "?", "-1"])
def test_a_missing_subject_is_refused(workspace, missing):
    rows = rows_of(range(21, 25), (1, 2))
    rows[1][1] = missing
    with pytest.raises(curate.CurateError, match=r"line 3: its subject .* missing value"):
        curate.evaluate(workspace, protocol(rows))


def test_probes_with_mates_only_in_their_own_session_are_explained(workspace):
    rows = rows_of(range(21, 25), (1, 2))

    def evaluate(sessions):
        table = protocol([[*r, s] for r, s in zip(rows, sessions, strict=True)], "session")
        return curate.evaluate(workspace, table, methods=["ulbp"])

    with pytest.raises(curate.CurateError, match=r"4 of 4 probes.*own `session`"):
        evaluate([1] * 8)
    result = evaluate([1, 1, 1, 2, "NA", "NA", "", ""])
    assert "1 of 4 probes" in result.cautions[-1]
    assert result.conditions["photo 2"].unscored == 1


def test_identical_files_are_as_many_rows_after_a_move(workspace):
    rows = rows_of(range(1, 5))
    save(Path("again.jpg"), Path(rows[1][0]).read_bytes())
    table = save(Path("p.csv"), write_csv(HEADER, [*rows, ["again.jpg", *rows[1][1:]]]))
    first = curate.evaluate(workspace, table, methods="ulbp")
    for number, photo in enumerate([*Path().glob("s0*/*.jpg"), Path("again.jpg")]):
        save(Path(f"moved/{number}.jpg"), photo.read_bytes())
        photo.unlink()
    again = curate.evaluate(workspace, first.folder, photos="moved")
    assert (again.photos, again.reproduced) == (13, True)
