import pytest

import curate
from curate.common.names import digest
from curate.corpus.forgotten import creator_mark
from curate.ingest import searches
from tests.support.database import sql
from tests.support.faces import encoded, face, jpeg
from tests.support.hosts import Reply, in_turn
from tests.support.providers import Hit, offer


def portraits(host, subjects):
    return [Hit(host.put(f"/{subject}.jpg", jpeg(subject))) for subject in subjects]


def by_name(cli):
    return {record["source"].rpartition("/")[2]: record for record in cli.json("list")}


def test_a_keyword_gives_labelled_faces_with_their_provenance(host, cli):
    offer(host, portraits(host, [1, 2]))
    cli("crawl", "Thick Eyebrows", "--limit", 9)
    record = by_name(cli)["1.jpg"]
    assert (record["status"], record["licence"], record["creator"]) == (
        "kept",
        "CC-BY-4.0",
        "A studio",
    )
    assert (record["query"], record["landing_page"]) == ("Thick Eyebrows", f"{host.url}/1.jpg.html")
    assert {name: value for name, value in record["labels"].items() if value is not None} == {
        "thick_eyebrows": True,
        "thin_eyebrows": False,
    }
    assert len(host.asked("/1.jpg")) == 1


def test_any_text_is_a_query_and_one_that_means_no_attribute_says_so(host, cli):
    offer(host, portraits(host, [1]))
    query = '"thick" brows/men: 50%?'
    assert "unlabelled" in cli("crawl", query, "--provider", "openverse", "--limit", 3).stderr
    assert host.requests[0].query["q"] == query
    assert set(by_name(cli)["1.jpg"]["labels"].values()) == {None}


def test_the_limit_counts_kept_faces(host, cli):
    junk = [Hit(host.put(f"/junk{n}.jpg", b"junk")) for n in range(6)]
    offer(host, junk + portraits(host, range(1, 12)))
    assert cli.json("crawl", "glasses", "--limit", 4)["kept"] == 4
    assert cli.json("crawl", "glasses", "--limit", 4)["downloaded"] == 0
    assert cli.json("crawl", "glasses", "--limit", 7)["kept"] == 7


def test_a_source_with_few_results_ends_the_crawl(host, cli):
    offer(host, portraits(host, [1, 2, 3]))
    assert cli.json("crawl", "glasses", "--limit", 20)["kept"] == 3


def test_a_provider_that_repeats_its_page_ends_the_crawl(host, cli):
    rows = [{"img_src": hit.url} for hit in portraits(host, [1, 2])]
    host.put("/search", {"results": rows})
    result = cli.json(
        "crawl", "glasses", "--provider", "searxng", "--allow-unlicensed", "--limit", 20
    )
    assert result["kept"] == 2
    assert len(host.asked("/search")) <= 4


def test_content_decides_and_not_names_or_types(host, cli):
    bodies = {
        "page.jpg": b"<!DOCTYPE html><p>Not found",
        "empty.jpg": b"",
        "half.jpg": jpeg(1)[:3000],
        "png.jpg": encoded(face(2), "PNG"),
        "webp.jpg": encoded(face(3), "WEBP"),
        "bare": jpeg(4),
    }
    kind = [("Content-Type", "image/jpeg")]
    offer(
        host,
        [Hit(host.put(f"/{name}", Reply(body, headers=kind))) for name, body in bodies.items()],
    )
    cli("crawl", "glasses", "--limit", 9)
    records = by_name(cli)
    assert [records[name]["status"] for name in bodies] == ["failed"] * 3 + ["kept"] * 3
    for name, word in ("page.jpg", "HTML"), ("empty.jpg", "empty"), ("half.jpg", "truncated"):
        assert word in records[name]["reason"]


def test_unlicensed_and_reserved_pictures_are_not_stored(host, cli, workspace):
    xmp = b"<plus:DataMining>http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED-AIMLTRAINING</plus:DataMining>"
    reserved = Hit(host.put("/reserved.jpg", encoded(face(1), xmp=xmp)))
    offer(host, [reserved, Hit(host.put("/closed.jpg", jpeg(2)), licence=None)])
    assert cli.json("crawl", "glasses", "--limit", 9)["reasons"] == {
        "opted out": 1,
        "no open licence": 1,
    }
    assert not host.asked("/closed.jpg")
    assert not workspace.originals.exists()


def test_a_second_run_fetches_only_what_is_new_or_failed_for_a_passing_reason(host, cli, configure):
    configure("[download]\nattempts = 1")
    flaky = Hit(host.put("/flaky.jpg", in_turn(Reply(status=503), jpeg(9))))
    hits = [*portraits(host, [1]), flaky, Hit(f"{host.url}/gone.jpg")]
    offer(host, hits)
    assert cli.json("crawl", "glasses", "--limit", 9)["failed"] == 2
    hits += portraits(host, [2])
    host.requests.clear()
    assert cli.json("crawl", "glasses", "--limit", 9)["kept"] == 3
    assert sorted(r.path for r in host.requests if r.path.endswith(".jpg")) == [
        "/2.jpg",
        "/flaky.jpg",
    ]


def test_all_uses_contrasts_and_portraits_and_a_conflict_is_a_dispute(host, cli, workspace):
    glasses = workspace.catalogue["eyeglasses"]
    with_, without, plain, both = portraits(host, [1, 2, 3, 4])
    found = {
        glasses.queries[0]: [with_, both],
        glasses.contrast_queries[0]: [without, both],
        "adult headshot": [plain],
    }
    offer(host, lambda query: found.get(query, []))
    result = cli.json("crawl", "--all", "--limit", 20)
    records = by_name(cli)
    assert [records[f"{n}.jpg"]["labels"]["eyeglasses"] for n in (1, 2, 3, 4)] == [
        True,
        False,
        None,
        None,
    ]
    assert "eyeglasses" in records["4.jpg"]["disputed"]
    assert {y["query"]: y["kept"] for y in result["yields"] if y["kept"]} == {
        q: len(h) for q, h in found.items()
    }


def test_a_dry_run_touches_nothing(host, cli, workspace):
    assert "thick_eyebrows" in cli("crawl", "--all", "--dry-run").stdout
    assert not host.requests
    assert not workspace.root.exists()


def test_an_attribute_of_the_users_own_can_be_crawled(host, cli, configure):
    configure('[attributes.hooded_eyes]\ndefinition = "A fold hides the lid."')
    offer(host, portraits(host, [1]))
    cli("crawl", "hooded eyes", "--limit", 3)
    assert by_name(cli)["1.jpg"]["labels"]["hooded_eyes"] is True


def test_add_takes_a_list_of_urls(host, cli, tmp_path):
    first, second = (hit.url for hit in portraits(host, [1, 2]))
    (tmp_path / "urls.txt").write_text(f"\ufeff# faces\r\n{first}\r\n\r\n {second} \r\n{first}\r\n")
    assert cli.json("add", "urls.txt")["kept"] == 2


@pytest.mark.parametrize(
    "options", [{"limit": 0}, {"providers": ["bing"]}, {"attribute": "beard"}, {"screen": 0}]
)
def test_a_bad_plan_is_refused(workspace, options):
    with pytest.raises(curate.CurateError):
        curate.plan_crawl(workspace, "glasses", **options)


@pytest.mark.parametrize(
    ("provider", "words"),
    [
        ("commons", {"title": "Little girl, 7 years old"}),
        ("commons", {"tags": ("Portraits", "Boys of Peru")}),
        ("openverse", {"tags": ("toddler",)}),
        ("flickr", {"description": "Our <b>daughter</b> in the park"}),
    ],
)
@pytest.mark.parametrize("copy_first", [False, True])
def test_a_child_stays_out_with_its_copy_and_leaves_no_pixels(
    host, cli, workspace, provider, words, copy_first
):
    child = Hit(host.put("/a.jpg", jpeg(1)), **words)
    copy = Hit(host.put("/b.jpg", encoded(face(1), quality=70)))
    for hits in [[copy], [copy, child]] if copy_first else [[child, copy]]:
        offer(host, hits)
        result = cli.json("crawl", "glasses", "--provider", provider, "--limit", 9)
    assert (result["kept"], result["reasons"], result["left_behind"]) == (0, {"minor": 2}, [])
    assert not workspace.stored_originals()
    assert not sql(workspace, "SELECT * FROM thumbnails")


def test_one_providers_word_of_a_child_counts_though_another_gives_the_picture(host, cli):
    (plain,) = portraits(host, [1])
    offer(host, [plain], ["commons"])
    offer(host, [Hit(plain.url, tags=("kid",))], ["openverse"])
    assert cli.json("crawl", "glasses", "--limit", 9)["reasons"] == {"minor": 1}


ORIGINAL = "/wikipedia/commons/a/ab/Sitter.jpg"
THUMBNAIL = "/wikipedia/commons/thumb/a/ab/Sitter.jpg/1280px-Sitter.jpg"
TRACKING = "?utm_source=commons.wikimedia.org&utm_campaign=imageinfo&utm_content=thumbnail"


def test_two_urls_of_one_file_are_fetched_once_and_pool_their_claims(host, cli):
    offer(host, [Hit(host.put(THUMBNAIL, jpeg(1)) + TRACKING)], ["commons"])
    offer(host, [Hit(host.put(ORIGINAL, jpeg(1)))], ["openverse"])
    cli("crawl", "glasses", "--limit", 9)
    assert cli.json("crawl", "thick eyebrows", "--provider", "openverse", "--limit", 9)["kept"] == 1
    (record,) = cli.json("list")
    assert record["source"] == host.url + THUMBNAIL
    assert record["labels"]["eyeglasses"] and record["labels"]["thick_eyebrows"]
    assert not host.asked(ORIGINAL)


@pytest.mark.parametrize("earlier", [ORIGINAL, THUMBNAIL + TRACKING])
def test_a_file_held_under_an_older_url_is_not_fetched_again(host, cli, earlier):
    host.put(earlier.partition("?")[0], jpeg(1))
    cli("add", host.url + earlier)
    host.requests.clear()
    offer(host, [Hit(host.url + THUMBNAIL)])
    assert cli.json("crawl", "glasses", "--limit", 9)["kept"] == 1
    assert not host.asked(THUMBNAIL)


@pytest.mark.parametrize(
    "mark",
    [
        digest(f"https://upload.wikimedia.org{ORIGINAL}"),
        digest(f"https://thumb.wikimedia.org{THUMBNAIL}{TRACKING}"),
        creator_mark("AnnAnn"),
        creator_mark("Ann"),
    ],
)
def test_what_was_forgotten_under_an_older_spelling_stays_out(host, cli, workspace, mark):
    with workspace.writing() as db:
        db.bars.mark("source", [mark])
    artist = 'Ann<span style="display: none;">Ann</span>'
    offer(host, [Hit(host.put(THUMBNAIL, jpeg(1)), creator=artist)], ["commons"])
    assert cli.json("crawl", "glasses", "--provider", "commons", "--limit", 9)["sources"] == 0
    assert not host.asked(THUMBNAIL)


def test_a_result_stored_without_its_tags_is_not_fetched_until_they_are_known(host, cli, workspace):
    first, second = portraits(host, [1, 2])
    offer(host, [first, second])
    cli("crawl", "glasses", "--provider", "commons", "--limit", 1)
    sql(workspace, "UPDATE hits SET result = json_remove(result, '$.tags')")
    first.creator, second.tags = "The right name", ("Children",)
    result = cli.json("crawl", "glasses", "--provider", "commons", "--limit", 9)
    assert (result["kept"], result["reasons"]) == (1, {"minor": 1})
    assert len(host.asked("/1.jpg")) == 1
    assert by_name(cli)["1.jpg"]["creator"] == "The right name"


def test_a_host_that_refuses_ends_the_paging_and_a_later_run_goes_on(host, cli):
    later = Reply(status=429, headers=[("Retry-After", 600)])
    offer(host, [Hit(host.put(f"/{n}.jpg", later)) for n in range(1000)])
    stopped = cli("crawl", "glasses", "--provider", "commons", "--limit", 20, status=1)
    assert "in a row" in stopped.stderr
    assert "refuses downloads. Try again in 10 min" in stopped.stderr
    assert len(host.asked("/w/api.php")) == 2
    portraits(host, [1, 2])
    host.put("/0.jpg", jpeg(3))
    assert cli.json("crawl", "glasses", "--provider", "commons", "--limit", 3)["kept"] == 3


def test_a_search_that_gives_few_faces_is_left_and_a_later_run_takes_it_up(host, cli, monkeypatch):
    monkeypatch.setattr(searches, "_TRIAL", 10)
    monkeypatch.setattr(searches, "_FEWEST_FACES", 2)
    junk = [Hit(host.put(f"/junk{n}.jpg", b"junk")) for n in range(23)]
    offer(host, portraits(host, [1, 2]) + junk + portraits(host, [3]))
    crawl = "crawl", "glasses", "--provider", "commons", "--limit", 9
    assert "Left early, for giving few usable faces: 'glasses' at commons" in cli(*crawl).stdout
    assert len(by_name(cli)) == 20
    again = cli.json(*crawl)
    assert (again["downloaded"], again["kept"], again["yields"][0]["left"]) == (6, 3, [])
