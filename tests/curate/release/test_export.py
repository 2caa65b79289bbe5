import csv
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import Image

import curate
from periocular.finders import finder_named
from tests.support.database import sql
from tests.support.faces import encoded, face, jpeg, save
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


@pytest.mark.parametrize(("private", "in_a_folder"), [(False, 9000), (False, 20), (True, 9000)])
def test_datasets_and_mlcroissant_load_it(trained, tmp_path, monkeypatch, private, in_a_folder):
    monkeypatch.setattr("curate.release.items._MOST_IN_A_FOLDER", in_a_folder)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    import datasets
    import mlcroissant

    result = curate.export(trained, "release", name='Brows: "2026"', private=private)
    assert max(len(list(f.iterdir())) for f in Path("release").glob("t*/**/")) <= in_a_folder + 4
    counts = curate.status(trained).labels["eyeglasses"]
    (held_out,) = sql(trained, "SELECT count(DISTINCT image_id) FROM predictions WHERE held_out")[0]
    for loaded in (
        datasets.load_dataset("imagefolder", data_dir="release", cache_dir=tmp_path / "a"),
        datasets.load_dataset("release", cache_dir=tmp_path / "b"),
    ):
        assert (len(loaded["train"]), len(loaded["test"])) == (result.images - held_out, held_out)
        assert (
            sum(list(split["eyeglasses"]).count("yes") for split in loaded.values()) == counts.yes
        )
        first = loaded["test"][0]
        sizes = [first[kind].size for kind in ("image", "band", "left_eye", "right_eye")]
        assert (sizes, first["creator"]) == ([(256, 256), (192, 96), *[(241, 227)] * 2], "AT&T")
    if private:
        return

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
    sides = Path("release/list_eval_partition.txt").read_text().splitlines()
    assert [side.split()[0] for side in sides] == [row.split()[0] for row in rows]


def test_a_better_copy_with_no_licence_does_not_keep_a_licensed_one_in(workspace, tmp_path):
    curate.add(
        workspace, [save(tmp_path / "rough.jpg", encoded(face(1), quality=20))], licence="CC0"
    )
    curate.add(workspace, [save(tmp_path / "best.jpg", jpeg(1))], attribute="old")
    assert curate.list_records(workspace, "kept")[0].licence is None
    assert curate.export(workspace).images == 1
    assert (manifest()[""]["licence"], manifest()[""]["old"]) == ("CC0-1.0", "yes")


def test_a_private_export_holds_every_kept_face_and_says_what_it_is(mixed, cli):
    result = cli.json("export", "mine", "--private")
    assert (result["faces"], result["images"], result["withheld"]) == (5, 5, {})
    assert "Not for release" in Path("mine/NOT_FOR_RELEASE.md").read_text()
    assert os.name == "nt" or Path("mine").stat().st_mode & 0o077 == 0  # Windows has no modes.
    faces = pd.read_parquet("mine/faces.parquet").set_index("source")
    own = faces.loc[str(Path("private-name.jpg").resolve())]
    assert (own.old, own.old_origin, own.young, own.eyeglasses) == (True, "table", False, None)
    assert own.eye_distance == pytest.approx(70, abs=10)
    scheme = finder_named(own.finder).scheme
    eyes = scheme.eye_centres(np.stack(own.landmarks))
    assert eyes == pytest.approx(np.array([[87.5, 100], [167.5, 100]]), abs=0.01)
    save(
        Path("people/someone/1.jpg"),
        Path("mine", faces.band_file[faces.url.notna()].iloc[0]).read_bytes(),
    )
    assert "crawled" in cli.error("enroll", "people")
    assert "mine" in cli("forget", "private-name.jpg", "--yes").stdout


def test_the_fingerprint_follows_the_content_alone(mixed, cli):
    first, second = (cli.json("export", name, "--version", name) for name in ("1.0.0", "1.1.0"))
    curate.label(mixed, "ours.jpg", "male", True)
    assert first["fingerprint"] == second["fingerprint"] != cli.json("export")["fingerprint"]
    assert json.loads(Path("1.1.0/croissant.json").read_text())["version"] == "1.1.0"


def test_the_card_gives_our_definition_only_to_labels_that_people_gave(workspace, tmp_path):
    curate.add(
        workspace, save(tmp_path / "a.jpg", jpeg(1)), attribute="young", licence="Public domain"
    )
    curate.label(workspace, "a.jpg", "narrow_eyes", True)
    curate.export(workspace, name="<b>[a](b)|")
    card = Path("curate-export/README.md").read_text()
    assert "can't tell" in card
    assert workspace.catalogue["young"].definition not in card
    assert "# &lt;b&gt;\\[a\\](b)\\|" in card
    terms = json.loads(Path("curate-export/croissant.json").read_text())["license"]
    assert terms == [{"@type": "sc:CreativeWork", "name": "Public domain"}]


def test_the_size_of_a_batch_changes_nothing_in_an_export(trained, tmp_path, monkeypatch):
    def exported(folder):
        result = curate.export(trained, folder, private=True, scores=True)
        files = (path for path in folder.rglob("*.*") if path.suffix != ".parquet")
        contents = {path.relative_to(folder): path.read_bytes() for path in files}
        table = pq.read_table(folder / "faces.parquet").to_pylist()
        return result.faces, result.fingerprint, contents, table

    at_once = exported(tmp_path / "at-once")
    monkeypatch.setattr("curate.release.items._AT_ONCE", 7)
    assert at_once[0] > 14
    assert exported(tmp_path / "in-batches") == at_once
