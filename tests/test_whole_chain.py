import re
from types import SimpleNamespace

from data_manifests.demo_labels import demo_labels
from tests.support.annotators import Annotator
from tests.support.faces import jpeg, save, subject_folders
from tests.support.providers import Hit, offer


def wears_glasses(source):
    return demo_labels(*map(int, re.findall(r"(\d+)-(\d+)", source)[-1]))["eyeglasses"]


def test_from_a_keyword_to_an_identification(host, cli, workspace, own_server, tmp_path):
    photos = [(subject, photo) for subject in range(1, 21) for photo in (1, 4, 6, 9)]
    offer(host, [Hit(host.put(f"/{s}-{p}.jpg", jpeg(s, p))) for s, p in photos])
    assert cli.json("crawl", "eyeglasses")["kept"] >= 75
    assert cli.json("status")["next"] == "curate review push eyeglasses"
    assert "curate review push eyeglasses" in cli.error("train-attributes")

    (batch,) = cli.json("review", "push", "eyeglasses")
    annotator = Annotator(own_server)
    annotator.answer(
        workspace, SimpleNamespace(**batch), lambda url: "yes" if wears_glasses(url) else "no"
    )
    cli("review", "pull")
    kept = cli.json("list", "--status", "kept")
    assert all(r["labels"]["eyeglasses"] == wears_glasses(r["source"]) for r in kept)
    assert cli.json("status")["next"] == "curate train-attributes"
    assert cli.json("train-attributes")["attributes"]["eyeglasses"]["basis"] == "verified"

    training = subject_folders(tmp_path / "training", range(21, 33), range(1, 7))
    assert cli.json("train-matcher", training)["attributes"] == ["eyeglasses"]
    cli("enroll", subject_folders(tmp_path / "enrolled", range(33, 39), (1, 3, 5, 7)))
    probes = subject_folders(tmp_path / "probes", range(33, 41), [2])
    found = cli.json("identify", probes)
    assert [entry["candidates"][0]["subject"] for entry in found[:6]] == [
        f"s{n}" for n in range(33, 39)
    ]
    assert sum(entry["match"] is not None for entry in found[:6]) >= 4
    assert [entry["match"] for entry in found[6:]] == [None, None]

    crawled = save(tmp_path / "web/someone/photo.jpg", jpeg(1))
    for command in "enroll", "train-matcher":
        assert "crawled" in cli.error(command, tmp_path / "web")
    (refused,) = cli.json("identify", crawled)
    assert (refused["candidates"], refused["reason"][:7]) == ([], "crawled")


def test_the_demo_replaces_an_earlier_one_and_spares_other_folders(cli, tmp_path):
    save(tmp_path / "mine/photo.jpg", jpeg(1))
    assert "other things" in cli.error("demo", "--workspace", "mine")
    (tmp_path / "curate-demo/demo-photos/planted").mkdir(parents=True)
    (tmp_path / "curate-demo/.curate-demo").touch()
    names = "demo-photos/training/mine.jpg", "originals/a/b.jpg", "models/a", "corpus.sqlite.bak"
    mine = [save(tmp_path / "curate-demo" / name, jpeg(30)) for name in names]
    result = cli.json("demo")
    assert all(path.read_bytes() == jpeg(30) for path in mine)
    assert result["added"]["duplicate"] >= 4
    assert (result["added"]["rejected"], result["added"]["failed"]) == (4, 2)
    rank1 = {
        name: own["conditions"]["all"]["rank1"]
        for name, own in result["evaluation"]["methods"].items()
    }
    assert rank1["fused"] > max(rank1["umlbp"], 0.85)
    assert (tmp_path / "curate-demo/report.html").exists()
    assert not (tmp_path / "curate-workspace").exists()
