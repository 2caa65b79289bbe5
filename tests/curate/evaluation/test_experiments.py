"""What a reviewer asks next: is it real, for whom does it fail, and can it be run again?"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from sklearn.metrics import roc_curve

import curate
from curate.tables.cells import write_csv
from tests.support.browsers import browser_page
from tests.support.faces import jpeg, save, subject_folders

HEADER = "path", "subject", "role", "Glasses", "Age"
TWIN = "<img src=x onerror=alert(1)>"


def write_study(folder, subjects=range(21, 35)):
    """Subject 22 is listed under two names, and the last probe of 23 shows subject 24."""
    people = [(f"s{n}", n, (1, 2, 3)) for n in subjects] + [(TWIN, 22, (4, 5, 6))]
    rows = []
    for place, (name, person, photos) in enumerate(people):
        for photo in photos:
            content = jpeg(24, 4) if (name, photo) == ("s23", 3) else jpeg(person, photo)
            save(folder / f"photos/p{place}-{photo}.jpg", content)
            is_first = photo == photos[0]
            glasses = ("yes", "No", "YES", "no")[person % 4]
            role, age = ("gallery", 20 + person) if is_first else ("probe", "")
            rows.append((f"photos/p{place}-{photo}.jpg", name, role, glasses, age))
    save(folder / "photos/p5-3.jpg", Image.new("RGB", (90, 90)))
    return save(folder / "protocol.csv", write_csv(HEADER, rows))


@pytest.fixture(scope="module")
def _study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    protocol, workspace = write_study(folder), curate.Workspace(folder / "curate-workspace")
    paths, random = sorted(folder.glob("photos/*")), np.random.default_rng(0)
    result = curate.evaluate(
        workspace,
        protocol,
        methods=["untrained", "ulbp"],
        by=["glasses", "Age", "subject"],
        embeddings={"chance": dict(zip(paths, random.normal(size=(len(paths), 8)), strict=True))},
    )
    workspace.close()
    return folder, result


@pytest.fixture
def result(_study):
    return _study[1]


@pytest.fixture
def moved(_study, tmp_path):
    """The run's folder, after the workspace and the photos have been copied here together."""
    shutil.copytree(_study[0], tmp_path, dirs_exist_ok=True)
    return tmp_path / Path(_study[1].folder).relative_to(_study[0])


def probes_of(run):
    return pd.read_csv(Path(run) / "probes.csv")


def scores_of(run, method):
    table = pd.read_csv(Path(run) / f"scores/{method}-0.csv", index_col="probe")
    subjects = pd.read_csv(Path(run) / "protocol.csv", index_col="path").subject
    scores = table.iloc[:, 2:]
    return scores, np.equal.outer(table.subject.to_numpy(), subjects[scores.columns].to_numpy())


def test_a_run_of_folders_with_like_names_can_be_run_again(workspace, tmp_path):
    people = subject_folders(tmp_path / "people", range(21, 29), (1, 2))
    for old, new in ("s21", "007"), ("s22", "7"):
        (people / old).rename(people / new)
    first = curate.evaluate(workspace, people, methods=["umlbp"])
    assert curate.evaluate(workspace, first.folder).methods == first.methods


def test_each_probes_row_follows_from_the_scores(result):
    probes, (scores, is_mate) = probes_of(result.folder), scores_of(result.folder, "ulbp")
    found = probes.failure.isna().to_numpy()
    assert (len(probes), found.sum(), probes.eye_quality[~found].item()) == (30, 29, 0)
    ranks = scores.rank(axis=1, ascending=False).to_numpy()[is_mate]
    assert probes["ulbp rank"].tolist() == pytest.approx(ranks, nan_ok=True)
    rivals = scores.mask(is_mate)[found].idxmax(axis=1)
    assert probes["ulbp rival_photo"][found].tolist() == rivals.tolist()


def test_differences_agree_with_a_bootstrap_of_subjects(result):
    (ours,) = (d for d in result.differences if (d.method, d.against) == ("untrained", "chance"))
    probes = probes_of(result.folder)
    gains = (probes["untrained rank"] == 1).astype(int) - (probes["chance rank"] == 1)
    by_subject = gains.groupby(probes.subject).mean()
    theirs = stats.bootstrap([by_subject], np.mean, rng=0).confidence_interval
    assert (ours.rank1, ours.wins - ours.losses) == (pytest.approx(gains.mean()), gains.sum())
    assert ours.rank1_interval == pytest.approx(tuple(theirs), abs=0.07)
    errors = [result.methods[name].conditions["all"].eer for name in ("untrained", "chance")]
    assert ours.eer_interval[0] < ours.eer == pytest.approx(errors[0] - errors[1])
    assert ours.eer < ours.eer_interval[1] < 0
    assert len(result.differences) == 3


def test_groups_share_one_threshold(result):
    groups = {(g.column, g.group): g for g in result.groups if g.method == "ulbp"}
    scores, is_mate = scores_of(result.folder, "ulbp")
    values, probes = scores.to_numpy(), probes_of(result.folder)
    scored = ~np.isnan(values)
    false, _, limits = roc_curve(is_mate[scored], values[scored], drop_intermediate=False)
    passed, inside = values >= limits[false <= 0.01][-1], (probes.glasses == "No").to_numpy()
    own = groups["glasses", "No"]
    assert own.fnmr == pytest.approx(1 - passed[inside][(is_mate & scored)[inside]].mean())
    assert own.fmr == pytest.approx(passed[inside][(~is_mate & scored)[inside]].mean())
    assert own.rank1 == pytest.approx((probes["ulbp rank"][inside] == 1).mean())
    names = [name for column, name in groups if column != "subject"]
    assert names == ["No", "YES", "41 to 43", "44 to 47", "48 to 51", "52 to 54"]
    assert groups["subject", "s21"].fmr is None


@pytest.mark.parametrize(("people", "is_enough"), [(12, False), (16, True)])
def test_a_pair_that_is_compared_both_ways_counts_once(workspace, tmp_path, people, is_enough):
    """With three photos each, 12 people give 594 non-mated pairs and 16 give 1,080."""
    photos = sorted(
        subject_folders(tmp_path / "people", range(1, people + 1), (1, 2, 3)).glob("*/*")
    )
    rows = ((path, path.parent.name, "both") for path in photos)
    protocol = save(tmp_path / "all.csv", write_csv(("path", "subject", "role"), rows))
    vectors = dict(zip(photos, np.random.default_rng(0).normal(size=(len(photos), 8)), strict=True))
    result = curate.evaluate(workspace, protocol, embeddings={"chance": vectors})
    fnmr = result.methods["chance"].conditions["all"].fnmr
    assert (fnmr["0.01"] is not None, fnmr["0.001"] is not None) == (True, is_enough)


def test_rates_have_the_standards_names_and_enough_probes(result):
    figures = result.conditions["all"]
    assert (figures.failure_to_acquire, figures.failure_to_enrol) == (pytest.approx(1 / 30), 0)
    assert (figures.fnir["0.01"], figures.fnmr["0.001"], figures.det[0]) == (None, None, None)
    assert figures.fnir["0.1"] == pytest.approx(1 - figures.open_set["0.1"])
    header = (Path(result.folder) / "tables/error-rates.csv").read_text().splitlines()[0]
    assert header.endswith("FNMR at FMR 0.1%,FNIR at FPIR 1%,FNIR at FPIR 10%,FTA,FTE")


def test_the_worst_photos_are_rejected_first(result):
    probes = probes_of(result.folder).sort_values("eye_quality")
    for point in result.conditions["all"].by_quality:
        kept = probes[round(30 * point.rejected) :]
        assert point.rank1_error == pytest.approx((kept["untrained rank"] != 1).mean())
    assert point.rejected == 0.5


def test_two_names_for_one_person_and_a_misfiled_photo_are_named(result):
    assert [set(pair.subjects) for pair in result.same_person] == [{"s22", TWIN}]
    assert [(Path(p.source).name, p.resembles) for p in result.misfiled] == [("p2-3.jpg", "s24")]
    assert any("look like one person" in caution for caution in result.cautions)


def test_the_page_shows_the_errors_and_keeps_names_as_text(result):
    address = (Path(result.folder) / "errors.html").as_uri()
    with browser_page("chromium", address) as page:
        page.goto(address)
        assert page.get_by_text(TWIN).first.is_visible()
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 50)")
        misses = page.locator("h2:text('untrained: worst misses') ~ ul").first
        assert misses.locator("li").first.locator("b").all_inner_texts() == ["s23", "s23", "s24"]


def test_forget_reaches_every_file_of_a_run(moved, workspace, cli):
    def mentions(text):
        files = (file for file in moved.rglob("*") if file.suffix not in ("", ".png", ".pdf"))
        return {
            file.name for file in files if text in re.sub(r"base64,[^>]+", "", file.read_text())
        }

    for text in "s22", "s24", "p3-1.jpg":
        assert {"errors.html", "probes.csv", "protocol.csv"} <= mentions(text)
    assert {"results.json", "groups.tex"} <= mentions("s24")
    curate.forget(workspace, subjects=["s22", "s24"])
    assert [mentions(text) for text in ("s22", "s24", "p3-1.jpg", "p1-2.jpg")] == [set()] * 4
    assert {"errors.html", "probes.csv", "results.json", "groups.csv"} <= mentions("s23")
    assert cli.json("evaluate", moved)["reproduced"] is False


def test_a_run_is_repeated_elsewhere_with_its_own_settings(moved, result, cli, configure, tmp_path):
    configure('finder = "dlib"')
    again = cli.json("evaluate", moved)
    earlier = json.loads((moved / "results.json").read_text())
    assert again["reproduced"] is True
    assert (again["groups"], again["settings"]) == (earlier["groups"], earlier["settings"])
    assert probes_of(again["folder"]).probe[0].startswith(str(tmp_path))
    assert "own seed" in cli.error("evaluate", moved, "--eye", "left")


def test_photos_are_found_by_content_and_refused_if_changed(moved, cli, tmp_path):
    save(tmp_path / "photos/p0-2.jpg", jpeg(21, 5))
    for given in moved, moved / "protocol.csv":
        assert "p0-2.jpg has changed" in cli.error("evaluate", given)
    assert "not among --photos" in cli.error("evaluate", moved, "--photos", "photos")
    save(tmp_path / "photos/another name.jpg", jpeg(21, 2))
    shown = cli("evaluate", moved, "--photos", "photos", "--method", "ulbp").stdout
    assert "those of the earlier run" in shown
    assert f"{TWIN} and s22" in shown


def test_an_unknown_column_is_named(moved, cli):
    assert "glasses, age" in cli.error("evaluate", "protocol.csv", "--by", "hat")


def test_a_folders_run_needs_the_same_attribute_models(trained, cli, tmp_path):
    for subject in range(21, 29):
        for photo in 1, 2:
            save(tmp_path / f"people/s{subject}/{photo}.jpg", jpeg(subject, photo))
    run = cli.json("evaluate", "people", "--seed", 3)["folder"]
    assert "with attributes" in (Path(run) / "tables/accuracy.tex").read_text()
    assert cli.json("evaluate", run)["reproduced"] is True
    assert "models export" in cli.error("-w", tmp_path / "other", "evaluate", run)
