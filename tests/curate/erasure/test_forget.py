import hashlib
from pathlib import Path

import numpy as np
import pytest

import curate
from curate.review.link import upload_name
from tests.support.annotators import Annotator, shown_in
from tests.support.database import sql
from tests.support.faces import encoded, face, jpeg, save, subject_folders
from tests.support.providers import Hit, offer


def all_bytes(folder):
    return b"".join(bytes(path) + path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def crawled(host, workspace):
    hits = [
        Hit(host.put("/withdrawn-one.jpg", jpeg(30)), "Unusual title", "Unusual studio"),
        Hit(host.put("/withdrawn-two.jpg", encoded(face(30), quality=50))),
        Hit(host.put("/other.jpg", jpeg(30, 4))),
    ]
    offer(host, hits)
    curate.crawl(workspace, curate.plan_crawl(workspace, "glasses", limit=9))
    return hits


@pytest.mark.parametrize("by", ["id", "url", "page", "file", "creator"])
def test_no_trace_is_left_and_the_photo_stays_out(crawled, workspace, cli, tmp_path, by):
    record = next(r for r in curate.list_records(workspace) if r.source == crawled[0].url)
    traces = [
        b"withdrawn-",
        b"Unusual",
        jpeg(30)[700:760],
        hashlib.sha256(jpeg(30)).hexdigest().encode(),
    ]
    query = "SELECT jpeg, landmarks FROM thumbnails NATURAL JOIN faces NATURAL JOIN sources"
    stored = sql(workspace, f"{query} WHERE id = ?", (record.id,))[0]
    traces += [blob[-90:-30] for blob in stored if blob]
    pictures = curate.report(workspace).read_text().count("<img")
    assert all(trace in all_bytes(workspace.root) for trace in traces)

    resized = save(tmp_path / "resized.jpg", face(30).resize((140, 170)))
    names = {
        "id": [record.id],
        "url": [record.source],
        "page": [record.landing_page],
        "file": [resized],
    }
    arguments = names.get(by, ["--creator", "unusual  STUDIO"])
    assert "--yes" in cli.error("forget", *arguments)
    assert len(cli.json("forget", *arguments, "--yes")["sources"]) == 2
    assert (pictures, workspace.report_file.read_text().count("<img")) == (4, 1)
    assert resized.exists()

    cli("crawl", "glasses", "--limit", 9)
    assert cli.json("add", resized, save(tmp_path / "new.jpg", jpeg(30, 7)))["forgotten"] == 1
    assert [Path(r.source).name for r in curate.list_records(workspace)] == [
        "new.jpg",
        "other.jpg",
    ]
    assert not any(trace in all_bytes(workspace.root) for trace in traces)


def test_one_unknown_name_erases_nothing(crawled, cli):
    assert "nothing was erased" in cli.error(
        "forget", crawled[0].url, "--subject", "nobody", "--yes"
    )
    assert len(cli.json("list")) == 3


def test_models_that_learnt_from_it_are_stale_until_trained_again(trained, cli, tmp_path):
    people = subject_folders(tmp_path / "people", range(21, 24), (1, 2))
    cli("train-matcher", people)
    records = {Path(record["source"]).as_posix()[-9:]: record["id"] for record in cli.json("list")}
    assert cli.json("forget", records["s02/1.jpg"], "--yes")["stale"] == []
    assert cli.json("forget", records["s01/1.jpg"], "--yes")["stale"] == ["attributes", "matcher"]
    assert "stale" in cli("describe", people / "s21").stderr
    assert "stale" in cli.error("train-matcher", people)
    for command in ["train-attributes"], ["train-matcher", people]:
        assert cli.json("status")["next"].startswith(f"curate {command[0]}")
        cli(*command)
    assert cli.json("status")["stale"] == []


def test_a_subject_who_withdraws_leaves_the_gallery_the_scores_and_later_runs(
    workspace, cli, tmp_path
):
    people = subject_folders(tmp_path / "people", range(21, 30), (1, 2))
    own = (people / "s21").rename(people / "participant-x")
    for command in "train-matcher", "enroll", "evaluate":
        cli(command, people)
    assert b"participant-x" in all_bytes(workspace.runs)
    erased = cli.json("forget", "--subject", "participant-x", "--yes")
    assert (erased["templates"], erased["runs"], erased["stale"]) == (2, 1, ["matcher"])
    save(own / "3.jpg", jpeg(21, 3))
    assert cli.json("train-matcher", people)["subjects"] == 8
    assert "participant-x" not in cli.json("enroll", people)["subjects"]
    assert cli.json("evaluate", people)["withdrawn"] == 3
    assert b"participant-x" not in all_bytes(workspace.root)
    assert bytes(Path("s22/1.jpg")) in all_bytes(min(workspace.runs.iterdir()) / "scores")
    cli("gallery", "readmit", "participant-x")
    assert cli.json("enroll", people)["subjects"]["participant-x"] == 1


def test_it_leaves_our_label_studio_too(crawled, workspace, own_server):
    (batch,) = curate.push(workspace, "eyeglasses")
    name = upload_name(hashlib.sha256(jpeg(30, 4)).hexdigest())
    assert list(own_server.server.folder.rglob(f"*{name}"))
    assert curate.forget(workspace, [crawled[2].url]).left_behind == []
    assert not list(own_server.server.folder.rglob(f"*{name}"))
    (task,) = Annotator(own_server).tasks(batch)
    assert name not in str(task)
    assert len(shown_in(workspace, task)) == 1


def test_a_resized_copy_reaches_the_gallery_and_cannot_be_enrolled(cli, tmp_path):
    cli("enroll", subject_folders(tmp_path / "people", [21], (1, 2)))
    copy = save(tmp_path / "people/s21/small.jpg", face(21).resize((140, 170)))
    other = save(tmp_path / "other.jpg", face(21).resize((160, 195)))
    assert cli.json("forget", other, "--yes")["templates"] == 1
    result = cli.json("enroll", tmp_path / "people")
    assert (result["subjects"], result["skipped"][str(copy)][:9]) == ({"s21": 1}, "forgotten")


def test_a_subject_may_be_named_by_a_number(workspace, tmp_path):
    photo = save(tmp_path / "p/2880/a.jpg", jpeg(1))
    curate.add(workspace, "p", by_folder="subject")
    for given in 2880, [2880], np.array([2880]), [2880.0]:
        assert curate.forget(workspace, subjects=given, dry_run=True).sources == [str(photo)]
    for given in None, float("nan"), True, b"2880":
        with pytest.raises(curate.CurateError, match="text or a whole number"):
            curate.forget(workspace, subjects=[given])
    curate.forget(workspace, subjects=2880)
    curate.readmit(workspace, 2880)
    assert curate.add(workspace, save(photo, jpeg(1, 6))).kept == 1
