"""Faces that look young, or like no photograph of a person."""

import shutil
from pathlib import Path

import pytest

import curate
from curate.ingest import pipeline
from tests.support.database import relabel, sql
from tests.support.faces import face, jpeg, save
from tests.support.looks import looking
from tests.support.open_images import Photo, offer_open_images
from tests.support.providers import Hit, offer

LOOKS = {1: "child", 2: "young", 3: "artwork", 4: "animal"}


@pytest.fixture(autouse=True)
def screened(monkeypatch):
    """The faces that the screen was shown."""
    start = pipeline.start_workers
    monkeypatch.setattr(pipeline, "start_workers", lambda scheduler, _: start(scheduler, 0))
    for subject in range(1, 6):
        save(Path(f"in/{subject}.jpg"), jpeg(subject))
    with looking(LOOKS) as seen:
        yield seen


def named(workspace, status):
    return "".join(Path(record.source).stem for record in curate.list_records(workspace, status))


def table(text):
    return save(Path("table.csv"), text.encode())


def test_doubted_faces_are_held_and_the_user_is_told_what_to_do(cli, workspace):
    said = cli("add", "in").stdout
    assert (named(workspace, "held"), named(workspace, "kept")) == ("1234", "5")
    for text in said, cli("status").stdout:
        assert "2 looks young" in text
        assert "2 may be no person" in text
        assert "4 faces are held" in text
        assert "curate browse" in text
    assert "--adults" in said
    assert "4 faces are held" in cli("export", "out", "--private").stdout
    assert len(list(Path("out").glob("t*/*.jpg"))) == 1


def test_no_list_tells_a_child_from_a_face_that_only_looks_young(cli):
    cli("add", "in")
    first, second, *_ = cli.json("list")
    assert first["reason"] == second["reason"]
    assert "maturity" not in cli("list", "--json").stdout


def test_keep_releases_a_face_with_its_later_copies_until_it_is_undone(workspace):
    curate.add(workspace, "in")
    step = curate.keep(workspace, ["in/2.jpg", "in/3.jpg"]).step
    curate.add(workspace, save(Path("in/6.jpg"), face(2).resize((368, 448))))
    assert (named(workspace, "held"), named(workspace, "duplicate")) == ("14", "2")
    curate.undo(workspace, step)
    assert named(workspace, "held") == "12346"


@pytest.mark.parametrize("release", [["keep", "in/2.jpg"], ["add", "in/2.jpg", "--adults"]])
def test_a_face_that_is_held_again_leaves_the_report(cli, workspace, release):
    cli("add", "in")
    cli(*release)
    assert "2.jpg" in curate.report(workspace).read_text("utf-8")
    cli("undo")
    assert "2.jpg" not in workspace.report_file.read_text("utf-8")


@pytest.mark.parametrize("kind", ["folder", "folder that is gone", "archive"])
def test_to_keep_a_whole_folder_releases_no_face(workspace, kind):
    whole = shutil.make_archive("in", "zip", "in") if kind == "archive" else "in"
    curate.add(workspace, whole)
    if kind == "folder that is gone":
        shutil.rmtree(whole)
    skipped = curate.keep(workspace, whole).skipped
    assert named(workspace, "held") == "1234"
    assert ["curate browse" in why for why in skipped.values()] == [True] * 4
    curate.keep(workspace, [whole, curate.list_records(workspace, "held")[1].id])
    assert named(workspace, "held") == "134"


def test_to_overrule_a_rejection_does_not_release_a_face(workspace):
    curate.add(workspace, "in")
    curate.exclude_faces(workspace, "in/1.jpg")
    assert "1 now held" in curate.keep(workspace, "in/1.jpg").summary
    assert "1" in named(workspace, "held")


@pytest.mark.parametrize("rows", ["file,age\nin/1.jpg,30\nin/3.jpg,30", "subject,age\nann,30"])
@pytest.mark.parametrize("at_once", [True, False])
def test_an_adult_age_answers_the_doubt_about_age_alone(workspace, rows, at_once):
    subjects = save(Path("subjects.csv"), b"file,subject\nin/1.jpg,ann\nin/3.jpg,ann")
    curate.add(workspace, "in", labels=[subjects, *[table(rows)] * at_once])
    if not at_once:
        curate.add(workspace, labels=table(rows))
    assert named(workspace, "held") == "234"


def test_vouched_faces_skip_the_screen_until_that_is_undone(cli, workspace, screened):
    cli("add", "in", "--adults")
    assert (named(workspace, "kept"), screened) == ("12345", [])
    cli("undo")
    assert (named(workspace, "held"), named(workspace, "kept")) == ("1234", "5")
    cli("add", "in/1.jpg", "--adults")
    cli("add", "in")
    assert named(workspace, "held") == "234"


def test_copies_are_screened_once_the_vouched_files_are_removed(workspace):
    curate.add(workspace, "in", adults=True)
    curate.add(workspace, shutil.copytree("in", "copies"))
    curate.remove(workspace, "in")
    assert (named(workspace, "held"), named(workspace, "kept")) == ("1234", "5")


def test_a_stated_age_outranks_vouching(workspace):
    curate.add(workspace, "in", adults=True, labels=table("file,age\nin/1.jpg,9\nin/2.jpg,banana"))
    assert (named(workspace, "rejected"), named(workspace, "held")) == ("1", "2")


def test_vouching_is_for_a_photo_and_not_for_what_replaces_it(workspace):
    curate.add(workspace, "in/5.jpg", adults=True)
    curate.add(workspace, save(Path("in/5.jpg"), jpeg(1)))
    assert named(workspace, "held") == "5"


def test_vouching_needs_the_photos_to_be_named(cli):
    cli("add", "in")
    assert "Name the photos" in cli.error(
        "add", "--adults", "--labels", table("file,male\n1.jpg,1")
    )


def test_a_face_whose_screening_failed_stays_held_until_the_next_add(workspace, monkeypatch):
    curate.add(workspace, "in/5.jpg", adults=True)
    with monkeypatch.context() as patch:
        patch.setattr("periocular.screen.look_at", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            curate.undo(workspace)
    assert named(workspace, "held") == "5"
    curate.add(workspace, "in/1.jpg")
    assert named(workspace, "kept") == "5"


def test_any_copy_that_shows_a_clear_child_holds_the_photo(workspace):
    for subject in 1, 2:
        save(Path(f"in/{subject}-large.jpg"), face(subject).resize((368, 448)))
    with looking({}):
        curate.add(workspace, ["in/1-large.jpg", "in/2-large.jpg"])
    curate.add(workspace, ["in/1.jpg", "in/2.jpg"])
    assert (named(workspace, "held"), named(workspace, "kept")) == ("1-large1", "2-large")


def test_faces_of_an_earlier_release_stay_kept_until_they_are_published(workspace):
    curate.add(workspace, "in", licence="CC0")
    sql(workspace, "UPDATE images SET look = NULL, maturity = NULL")
    relabel(workspace)
    curate.add(workspace, "in")
    assert curate.export(workspace, "private", private=True).images == 5
    published = curate.export(workspace, "public")
    assert (published.images, published.held, named(workspace, "held")) == (1, 4, "1234")


def test_a_crawl_stores_no_clear_child_and_counts_no_held_face(host, cli, workspace):
    urls = [host.put(f"/{subject}.jpg", jpeg(subject)) for subject in range(1, 8)]
    offer(host, [Hit(url) for url in urls])
    assert "3 faces are held" in cli("crawl", "glasses", "--limit", 2).stdout
    assert [named(workspace, s) for s in ("rejected", "held", "kept")] == ["1", "234", "56"]
    assert sql(workspace, "SELECT count(*) FROM images") == [(5,)]
    assert len(list(workspace.originals.glob("*/*"))) == 5
    cli("crawl", "glasses", "--limit", 3)
    assert len(host.asked("/1.jpg")) == 1


@pytest.mark.parametrize("how", ["vouching", "an age", "an age alone"])
def test_a_refused_url_is_read_again_once_it_is_said_to_show_an_adult(
    host, configure, workspace, how
):
    configure(f'allowed_origins = ["{host.url}"]')
    url = host.put("/1.jpg", jpeg(1))
    assert curate.add(workspace, url).reasons == {"looks like a child": 1}
    labels = [] if how == "vouching" else table(f"url,age\n{url},30")
    curate.add(workspace, [url] * (how != "an age alone"), labels=labels, adults=not labels)
    assert named(workspace, "kept") == "1"


def test_open_images_picks_only_faces_that_pass(host, workspace):
    offer(host, [])
    offer_open_images(host, [Photo(jpeg(subject)) for subject in range(1, 9)])
    crawled = curate.crawl(workspace, curate.plan_crawl(workspace, "thick eyebrows", limit=4))
    assert crawled.kept == 4
    query = "SELECT DISTINCT status FROM hits JOIN records ON records.id = source_id WHERE screened"
    assert sql(workspace, query) == [("kept",)]


def test_words_for_an_artwork_keep_a_crawled_picture_out_unread(host, cli, workspace):
    hits = [
        Hit(host.put("/5.jpg", jpeg(5)), title="Marble bust of a man"),
        Hit(host.put("/6.jpg", jpeg(6)), tags=("Portrait paintings of men",)),
        Hit(host.put("/7.jpg", jpeg(7)), description="He is known for his sculptures. " * 4),
    ]
    offer(host, hits)
    assert cli.json("crawl", "glasses", "--limit", 9)["reasons"] == {"an artwork": 2}
    assert not host.asked("/5.jpg")
    assert curate.add(workspace, save(Path("statue.jpg"), jpeg(8))).kept == 1
