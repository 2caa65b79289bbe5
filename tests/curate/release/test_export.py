import csv
import json
from pathlib import Path

import pytest
from PIL import Image

import curate
from tests.support.database import sql
from tests.support.faces import encoded, face, jpeg, save, subject_folders
from tests.support.providers import Hit, offer

MARKUP = '=1+1 <script>alert("x")</script>'


@pytest.fixture
def mixed(host, workspace, tmp_path):
    """Crawled faces, of which two are reviewed, and two of the user's own."""
    located = Image.Exif()
    located.get_ifd(0x8825)[1] = "N"
    hits = [
        Hit(host.put("/reviewed.jpg", encoded(face(1), exif=located)), MARKUP, "@studio"),
        Hit(host.put("/no-derivatives.jpg", jpeg(2)), licence="by-nd"),
        Hit(host.put("/unreviewed.jpg", jpeg(3))),
    ]
    offer(host, hits)
    curate.crawl(
        workspace, curate.plan_crawl(workspace, "glasses", providers=["openverse"], limit=9)
    )
    curate.crawl(workspace, curate.plan_crawl(workspace, "glasses", providers=["commons"], limit=9))
    for record in curate.list_records(workspace)[:2]:
        curate.label(workspace, record.id, "white", True)
    curate.add(workspace, [save(tmp_path / "private-name.jpg", jpeg(4))], attribute="old")
    curate.add(workspace, [save(tmp_path / "ours.jpg", jpeg(5))], attribute="old", licence="CC0")
    return workspace


def manifest(folder="curate-export"):
    with Path(folder, "manifest.csv").open(encoding="utf-8", newline="") as file:
        return {row["url"].rpartition("/")[2]: row for row in csv.DictReader(file)}


def test_only_what_may_leave_leaves(mixed, cli, tmp_path):
    result = cli.json("export")
    rows = manifest()
    assert (result["faces"], result["images"], sum(result["withheld"].values())) == (3, 2, 3)
    assert "unreviewed.jpg" not in rows
    assert {name for name, row in rows.items() if row["file"]} == {"reviewed.jpg", ""}
    assert (rows["reviewed.jpg"]["title"], rows["reviewed.jpg"]["creator"]) == (
        f"'{MARKUP}",
        "'@studio",
    )
    exported = Path("curate-export", rows["reviewed.jpg"]["file"])
    assert not Image.open(exported).getexif()
    everything = b"".join(p.read_bytes() for p in Path("curate-export").rglob("*") if p.is_file())
    assert not any(secret in everything for secret in (b"private-name", bytes(tmp_path), b"white"))
    assert "not empty" in cli.error("export")
    cli("export", "full", "--with-ethnicity")
    assert manifest("full")["reviewed.jpg"]["white"] == "yes"
    save(tmp_path / "people/someone/1.jpg", exported.read_bytes())
    assert "crawled" in cli.error("enroll", "people")
    assert "curate-export" in cli("forget", rows["reviewed.jpg"]["url"], "--yes").stdout


def test_a_picture_that_changed_at_its_url_gets_no_old_label(mixed, host, cli):
    cli("export")
    host.put("/reviewed.jpg", jpeg(9))
    assert cli.json("add", "curate-export/manifest.csv", "-w", "rebuilt")["reasons"] == {
        "changed": 1
    }


def test_datasets_and_mlcroissant_load_it(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    import datasets
    import mlcroissant

    result = curate.export(trained, "release", name='Brows: "2026"')
    counts = curate.status(trained).labels["eyeglasses"]
    (held_out,) = sql(trained, "SELECT count(DISTINCT image_id) FROM predictions WHERE held_out")[0]
    for loaded in (
        datasets.load_dataset("imagefolder", data_dir="release"),
        datasets.load_dataset("release"),
    ):
        assert (len(loaded["train"]), len(loaded["test"])) == (result.images - held_out, held_out)
        assert (
            sum(list(split["eyeglasses"]).count("yes") for split in loaded.values()) == counts.yes
        )
        assert (loaded["test"][0]["image"].size, loaded["test"][0]["creator"]) == (
            (256, 256),
            "AT&T",
        )

    document = json.loads(Path("release/croissant.json").read_text())
    assert all(
        document[key]
        for key in ("name", "description", "license", "url", "creator", "datePublished")
    )
    dataset = mlcroissant.Dataset(tmp_path / "release/croissant.json")
    assert not dataset.metadata.issues.warnings
    faces, images = (list(dataset.records(name)) for name in ("faces", "images"))
    assert sum(row["faces/eyeglasses"] == b"yes" for row in faces) == counts.yes
    assert {row["images/file"] for row in images} == {row["faces/file"] for row in faces}

    count, names, *rows = Path("release/list_attr.txt").read_text().splitlines()
    assert (int(count), names) == (len(rows), "eyeglasses")
    assert sum(row.split()[1] == "1" for row in rows) == counts.yes


def test_the_report_is_self_contained_and_shows_markup_as_text(trained, mixed, page, tmp_path):
    save(tmp_path / f"{MARKUP[:13]}.jpg", face(33).resize((56, 68)))
    curate.add(trained, tmp_path.glob("=*"))
    curate.evaluate(trained, subject_folders(tmp_path / "people", range(21, 29), (1, 2)))
    sql(trained, "UPDATE sources SET title = ?", (MARKUP,))
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(url := curate.report(trained).as_uri())
    page.screenshot(path=tmp_path / "report.png", full_page=True)
    assert (requests, errors) == ([url], [])
    assert page.get_by_text(MARKUP).first.is_visible()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    headings = page.locator("h2, h3").all_inner_texts()
    assert {"Funnel", "Too small (1)", "Duplicates", "Queries", "Attribute models", "DET"} <= set(
        headings
    )
    assert "Worst errors: white" not in headings


def test_a_better_copy_with_no_licence_does_not_keep_a_licensed_one_in(workspace, tmp_path):
    curate.add(
        workspace, [save(tmp_path / "rough.jpg", encoded(face(1), quality=20))], licence="CC0"
    )
    curate.add(workspace, [save(tmp_path / "best.jpg", jpeg(1))], attribute="old")
    assert curate.list_records(workspace, "kept")[0].licence is None
    assert curate.export(workspace).images == 1
    assert (manifest()[""]["licence"], manifest()[""]["old"]) == ("CC0-1.0", "yes")
