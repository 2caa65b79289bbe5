"""Filling a crawl's limit from Open Images."""

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageEnhance

import curate
from curate.classifiers.ranking import ranker_for
from curate.ingest import fill, pipeline
from curate.ingest.screening import score_face
from periocular.image import Picture
from tests.support.database import dump, sql
from tests.support.faces import encoded, face, jpeg
from tests.support.hosts import Reply
from tests.support.open_images import (
    GLASSES,
    MAN,
    Box,
    Photo,
    offer_open_images,
    table_paths,
)
from tests.support.providers import Hit, offer


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Starting worker processes would take longer than these few pictures do."""
    start = pipeline.start_workers
    monkeypatch.setattr(pipeline, "start_workers", lambda scheduler, _: start(scheduler, 0))


def people(host, subjects=range(1, 33), **options):
    photos = [Photo(jpeg(n), title=f"Sitter {n:03}", **options) for n in subjects]
    offer(host, [])
    return offer_open_images(host, photos)


def crawl(workspace, query, **options):
    return curate.crawl(workspace, curate.plan_crawl(workspace, query, **options))


def kept(workspace):
    return {record.source: record for record in curate.list_records(workspace, "kept")}


def screened(workspace):
    rows = sql(workspace, "SELECT source, image_id FROM sources")
    return {url for url, image in rows if image in workspace.db.searches.screened_images()}


def fetched(host):
    return [host.url + request.path for request in host.requests if request.path.endswith(".jpg")]


def test_keywords_come_first_and_the_best_unlabelled_faces_fill_the_rest(host, workspace):
    photos = people(host)
    by_keyword = host.put("/brows.jpg", jpeg(40))
    offer(host, [Hit(by_keyword)])
    crawled = crawl(workspace, "thick eyebrows", limit=5)

    assert crawled.by_provider == {"commons": 1, "openverse": 0, "openimages": 4}
    assert (crawled.filled.drawn, crawled.filled.picked, crawled.filled.passed_over) == (1, 3, 27)
    labels = {url: record.labels["thick_eyebrows"] for url, record in kept(workspace).items()}
    assert labels.pop(by_keyword) is True
    assert list(labels.values()) == [None] * 4

    settings = workspace.finder, workspace.settings.quality, ranker_for(workspace, "thick_eyebrows")
    looked_at = set(fetched(host)) - set(kept(workspace)) | screened(workspace)
    scored = {url: score_face(photos[url].content, *settings) for url in looked_at}
    ranked = sorted(filter(scored.get, scored), key=lambda url: scored[url][1])
    assert screened(workspace) == set(ranked[-3:])
    assert len(fetched(host)) == len(set(fetched(host)))


def test_nothing_is_stored_of_faces_passed_over_and_they_are_not_fetched_again(host, workspace):
    photos = people(host, range(1, 21))
    crawl(workspace, "thick eyebrows", limit=3, screen=4)
    passed = set(fetched(host)) - set(kept(workspace))
    assert len(passed) == 6
    assert len(workspace.stored_originals()) == len(curate.list_records(workspace)) == 3
    stored = "".join(dump(workspace))
    assert not any(photos[url].id in stored or photos[url].title in stored for url in passed)

    host.requests.clear()
    assert crawl(workspace, "thick eyebrows", limit=3).downloaded == 0
    assert crawl(workspace, "thick eyebrows", limit=6, screen=2).kept == 6
    assert passed.isdisjoint(fetched(host))


def test_a_picked_face_is_analysed_once(host, workspace, monkeypatch):
    people(host, range(1, 13))
    analyse, calls = pipeline.analyse, []
    monkeypatch.setattr(pipeline, "analyse", lambda *a, **k: calls.append(a) or analyse(*a, **k))
    assert crawl(workspace, "thick eyebrows", limit=4).filled.picked == 3
    assert len(calls) == 1


def test_faces_passed_over_for_one_trait_never_count_as_a_random_sample(host, workspace):
    people(host, range(1, 13))
    crawl(workspace, "thick eyebrows", limit=2, screen=6)
    looked_at = set(fetched(host)) - set(kept(workspace)) | screened(workspace)
    everything = crawl(workspace, None, providers=["openimages"])
    assert everything.filled.exhausted
    assert len(kept(workspace)) >= 11
    assert screened(workspace) == looked_at & set(kept(workspace))


def test_a_small_source_is_spread_over_the_rounds_so_that_the_limit_is_reached(
    host, workspace, monkeypatch
):
    monkeypatch.setattr(fill, "_ROUND", 3)
    people(host, range(1, 25))
    assert crawl(workspace, "thick eyebrows", limit=12).kept == 12


def test_copies_and_unusable_faces_do_not_take_a_picked_faces_place(host, workspace):
    contents = [jpeg(n) for n in range(1, 7)] * 2 + [b"junk"] * 2
    contents += [encoded(ImageEnhance.Brightness(face(n)).enhance(0.05)) for n in (7, 8)]
    offer_open_images(host, map(Photo, contents))
    assert crawl(workspace, "thick eyebrows", limit=4, providers=["openimages"]).kept == 4


@pytest.mark.parametrize("query", ["asian woman", "straight eyebrows man", "adult headshot", None])
def test_sensitive_negative_and_general_queries_are_filled_at_random(host, workspace, query):
    people(host, range(1, 13))
    crawled = crawl(workspace, query, limit=4, providers=["openimages"])
    assert (crawled.filled.drawn, crawled.filled.picked, crawled.filled.passed_over) == (4, 0, 0)
    assert {value for r in kept(workspace).values() for value in r.labels.values()} == {None}


def test_not_even_a_trained_model_screens_by_a_sensitive_attribute(trained):
    assert curate.plan_crawl(trained, "glasses").fill.by == "model"
    assert curate.plan_crawl(trained, "portrait", attribute="white").fill.by is None


def test_a_query_about_something_else_gets_no_random_faces(workspace):
    assert curate.plan_crawl(workspace, "astronaut").providers == ("commons", "openverse")


@pytest.mark.parametrize(
    ("query", "box", "attribute"),
    [
        ("glasses", Box(GLASSES, 0.3, 0.4, 0.7, 0.5), "eyeglasses"),
        ("men", Box(MAN, 0, 0, 1, 1), "male"),
    ],
)
def test_faces_that_the_boxes_mark_are_picked_first_and_carry_a_weak_claim(
    host, workspace, query, box, attribute
):
    photos = [Photo(jpeg(n), (Box(), box) if n % 4 == 0 else (Box(),)) for n in range(1, 21)]
    marked = {url for url, p in offer_open_images(host, photos).items() if box in p.boxes}
    crawl(workspace, query, limit=4, providers=["openimages"])
    assert len(screened(workspace) & marked) == 3
    assert len(fetched(host)) == 4
    for url, record in kept(workspace).items():
        assert record.origins.get(attribute) == ("keyword" if url in marked else None)
        assert record.labels[attribute] is (True if url in marked else None)
        assert (record.licence, record.creator) == ("CC-BY-2.0", "A studio")


def test_the_large_tables_are_announced_and_read_only_when_needed(host, cli):
    photos = [Photo(jpeg(n), split="train" if n > 16 else "validation") for n in range(1, 21)]
    offer_open_images(host, photos)
    offer(host, [])
    planned = cli("crawl", "thick eyebrows", "--dry-run").stdout
    assert "6.0 GB" in planned
    assert "25% random" in planned
    assert not host.requests
    assert "6.0 GB" in cli("crawl", "thick eyebrows", "--limit", 3).stderr
    assert not host.asked(table_paths("train")[0])
    assert cli.json("crawl", "--all", "--provider", "openimages")["filled"]["exhausted"]
    assert len(host.asked(table_paths("train")[0])) == 1
    assert "GB" not in cli("crawl", "--all", "--dry-run", "--workspace", "other").stdout


def test_a_forgotten_picture_or_creator_is_not_fetched_again(host, workspace):
    photos = [Photo(jpeg(n), author="Leaver" if n > 2 else "Stayer") for n in range(1, 7)]
    by_url = offer_open_images(host, photos)
    crawl(workspace, None, limit=5, providers=["openimages"])
    gone, *_ = (url for url, record in kept(workspace).items() if record.creator == "Stayer")
    curate.forget(workspace, gone, creators="Leaver")
    host.requests.clear()
    crawl(workspace, None, providers=["openimages"])
    assert all(url != gone and by_url[url].author == "Stayer" for url in fetched(host))
    assert len(kept(workspace)) == 1


def test_a_bucket_that_refuses_stops_the_crawl_and_costs_no_picture(host, workspace, configure):
    configure("[download]\nattempts = 1")
    photos = offer_open_images(host, [Photo(jpeg(n % 4 + 1)) for n in range(400)])
    for photo in photos.values():
        host.put(photo.path, Reply(status=503))
    crawled = crawl(workspace, "thick eyebrows", limit=100, providers=["openimages"])
    assert "in a row" in crawled.errors["openimages"]
    assert crawled.all_failed
    assert len(fetched(host)) < 150
    assert not workspace.db.searches.passed_over()


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_picture_on_its_side_is_turned_also_when_its_manifest_is_rebuilt(
    host, workspace, tmp_path, degrees
):
    stale = Image.Exif()
    stale[ExifTags.Base.Orientation] = 6
    served = encoded(face(1).rotate(-degrees, expand=True), exif=stale if degrees > 90 else b"")
    offer_open_images(host, [Photo(served, rotation=f"{degrees}.0")])
    crawl(workspace, None, limit=1, providers=["openimages"])
    (record,) = kept(workspace).values()
    curate.label(workspace, record.id, "eyeglasses", False)
    curate.export(workspace, tmp_path / "release")

    rebuilt = curate.Workspace(tmp_path / "rebuilt")
    assert curate.add(rebuilt, [tmp_path / "release/manifest.csv"]).kept == 1
    for each in workspace, rebuilt:
        (original,) = each.stored_originals()
        pixels = Picture(original.read_bytes()).warp(np.eye(2, 3), face(1).size)
        assert np.abs(pixels - np.asarray(face(1), float)).mean() < 2
