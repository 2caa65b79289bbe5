from pathlib import Path

import pytest
from PIL import ImageFilter

import curate
from tests.support.database import relabel, sql
from tests.support.faces import encoded, face, jpeg, save
from tests.support.hosts import Reply
from tests.support.providers import Hit, offer


def corpus(workspace):
    faces = curate.to_dataframe(workspace).set_index("export_id").sort_index()
    return faces[["split", *(n + end for n in workspace.catalogue for end in ("", "_origin"))]]


def record(workspace, ending):
    (found,) = curate.list_records(workspace, source=ending)
    return found


@pytest.mark.parametrize("private", [False, True])
def test_export_rebuild_and_train_gives_the_same_faces_labels_and_splits(trained, private):
    soft = save(Path("soft.jpg"), face(30).filter(ImageFilter.GaussianBlur(4)))
    twins = [save(Path(f"{q}.jpg"), encoded(face(31), quality=q)) for q in (95, 80)]
    curate.add(trained, [soft, *twins], licence="CC0", attribute="thin_eyebrows")
    curate.keep(trained, [soft, *twins])
    curate.label(trained, soft, "thick_eyebrows", True)
    curate.label(trained, record(trained, "s03/1.jpg").id, "eyeglasses", None)
    sql(trained, "INSERT INTO tasks VALUES ('k', 'own', 'old', 'grid', 'done')")
    sql(trained, "INSERT INTO annotators (name) VALUES ('a')")
    sql(
        trained,
        "INSERT INTO tiles (task_key, position, image_id, drawn) "
        "SELECT 'k', id, id, 1 FROM images WHERE split = 'test'",
    )
    sql(trained, "INSERT INTO answers SELECT 'k', position, 'a', position % 2, 1, '' FROM tiles")
    relabel(trained)
    curate.export(trained, "out", private=private, with_ethnicity=True)

    rebuilt = curate.Workspace("rebuilt")
    added = curate.add(rebuilt, "out/manifest.csv")
    assert (added.kept, added.problems, added.disputed) == (curate.status(trained).kept, (), {})
    assert corpus(rebuilt).equals(corpus(trained))
    drawn = (
        "SELECT attribute, count(*) FROM labels WHERE kept AND drawn AND value NOTNULL GROUP BY 1"
    )
    assert sql(rebuilt, drawn) == sql(trained, drawn)
    first, second = (
        curate.train_attributes(w).attributes["eyeglasses"] for w in (trained, rebuilt)
    )
    assert (first.positives, first.negatives) == (second.positives, second.negatives)
    assert second.accuracy.auc == pytest.approx(first.accuracy.auc, abs=0.1)


def test_colleagues_merge_their_corrections_through_manifests(workspace):
    photos = [save(Path(f"p{n}.jpg"), jpeg(n)) for n in (1, 2, 3)]
    curate.add(workspace, photos, attribute="old=no")
    curate.label(workspace, photos[2], "male", True)
    curate.export(workspace, "there", private=True)
    colleague = curate.Workspace("colleague")
    curate.add(colleague, "there/manifest.csv")
    curate.label(colleague, "there", "old", True)
    curate.label(colleague, "there", "male", False)
    curate.export(colleague, "back", private=True)

    added = curate.add(workspace, "back/manifest.csv")
    assert (curate.status(workspace).kept, len(workspace.stored_originals())) == (3, 3)
    assert (curate.status(workspace).labels["old"].yes, added.disputed["male"]) == (3, 1)
    curate.label(workspace, photos[2], "male", True)
    curate.add(workspace, "back/manifest.csv")
    assert (record(workspace, "p3.jpg").labels["male"], record(workspace, "p3.jpg").disputed) == (
        True,
        [],
    )


def test_a_private_manifest_outlives_its_urls_and_publishes_nothing_unreviewed(
    workspace, host, cli
):
    offer(host, [Hit(host.put("/a.jpg", jpeg(1)))])
    cli("crawl", "glasses", "--provider", "openverse", "--limit", 1)
    cli("export", "mine", "--private")
    host.put("/a.jpg", Reply(status=404))
    assert cli.json("add", "mine/manifest.csv", "-w", "rebuilt")["kept"] == 1
    assert "no person has reviewed it" in cli.error("export", "-w", "rebuilt")


@pytest.mark.parametrize("as_a_minor", [False, True])
def test_an_imported_model_is_stale_once_the_crop_of_a_training_photo_is_out(trained, as_a_minor):
    curate.export(trained, "release")
    curate.export_model(trained, "model.npz")
    colleague = curate.Workspace("colleague")
    curate.add(colleague, "release")
    curate.import_model(colleague, "model.npz")
    crop = min(Path("release/train").glob("*.jpg"))
    if as_a_minor:
        curate.add(colleague, labels=save(Path("t.csv"), f"file,age\n{crop},10-19".encode()))
    else:
        curate.forget(colleague, crop)
    with pytest.raises(curate.CurateError, match="learnt from a photo"):
        curate.export_model(colleague, "again.npz")


@pytest.mark.parametrize("named", ["x", "x/t*/*.jpg"])
@pytest.mark.parametrize("crops_first", [False, True])
def test_an_exports_crops_never_displace_the_originals(workspace, named, crops_first):
    photos = [save(Path(f"a long path to the photos/{n}.jpg"), jpeg(n)) for n in (1, 2, 3)]
    curate.add(workspace, photos, licence="CC0")
    curate.export(workspace, "x")
    other = curate.Workspace("other")
    for paths in [photos, list(Path().glob(named))][:: -1 if crops_first else 1]:
        curate.add(other, paths)
    kept = curate.list_records(other, "kept")
    assert [r.source for r in kept] == [str(path.resolve()) for path in photos]


def test_another_projects_manifest_makes_no_export(workspace):
    save(Path("p/a.jpg"), jpeg(1))
    for name in "manifest.csv", "README.md", "croissant.json":
        save(Path("p", name), b"file,size\nb.jpg,1\n")
    assert curate.add(workspace, "p").kept == 1
