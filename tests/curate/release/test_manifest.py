import csv
import re
import shutil
from pathlib import Path

import pytest
from PIL import ImageFilter

import curate
from curate.browser.cards import detail
from curate.tables.cells import write_csv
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
    columns = "key, server, attribute, form, state"
    sql(trained, f"INSERT INTO tasks ({columns}) VALUES ('k', 'own', 'old', 'grid', 'done')")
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


class Desk:
    """A workspace that holds one face, which it passes to others."""

    def __init__(self, name):
        self.workspace = curate.Workspace(name)

    @property
    def face(self):
        (kept,) = curate.list_records(self.workspace, "kept")
        return kept

    @property
    def labels(self):
        assert self.face.disputed == []
        return {
            n: v
            for n in ("eyeglasses", "narrow_eyes", "eye_makeup")
            if (v := self.face.labels[n]) is not None
        }

    @property
    def statements(self):
        (row,) = self.workspace.db.browsing.records([self.face.id])
        return detail(self.workspace, row)["statements"]

    def label(self, name, value):
        return curate.label(self.workspace, self.face.id, name, value).step

    def table(self, cells):
        text = f"url,file,eyeglasses,narrow_eyes\n,{self.face.source},{cells}"
        curate.add(self.workspace, labels=save(Path("t.csv"), text.encode()))

    def export(self):
        return curate.export(
            self.workspace, f"x{len(list(Path().glob('x*')))}", private=True
        ).folder

    def add(self, folder):
        added = curate.add(self.workspace, folder)
        assert added.problems == ()
        return added


@pytest.fixture(params=["file", "url"])
def desks(request, host):
    ann, bo, cy = map(Desk, ("ann", "bo", "cy"))
    put = host.put if request.param == "url" else lambda name, data: save(Path(name[1:]), data)
    curate.add(ann.workspace, put("/a.jpg", jpeg(1)))
    ann.table("yes,yes")
    return ann, bo, cy


def test_an_untouched_echo_changes_nothing(desks):
    ann, bo, cy = desks
    step = ann.label("eye_makeup", True)
    bo.add(first := ann.export())
    cy.add(bo.export())
    echoes = first, bo.export(), cy.export()
    assert cy.labels == {"eyeglasses": True, "narrow_eyes": True, "eye_makeup": True}
    curate.undo(ann.workspace, step)
    ann.table("no,")
    source = ann.face.source
    for echo in echoes:
        ann.add(echo)
        assert (ann.labels, ann.face.source) == ({"eyeglasses": False}, source)
        ann.export()


@pytest.mark.parametrize("order", [1, -1])
def test_a_later_export_replaces_an_earlier_one_wherever_it_lies(desks, order):
    ann, bo, cy = desks
    step, first = ann.label("eye_makeup", True), ann.export()
    curate.undo(ann.workspace, step)
    ann.table("no,")
    for folder in [first, ann.export()][::order]:
        last = bo.add(folder)
    assert bo.labels == {"eyeglasses": False}
    statements = bo.statements
    assert [(row["attribute"], row["value"]) for row in statements] == [("eyeglasses", 0)]
    cy.add(first)
    cy.add(bo.export())
    assert cy.labels == {"eyeglasses": False}
    if order == 1:
        curate.undo(bo.workspace, last.step)
        assert bo.labels == {"eyeglasses": True, "narrow_eyes": True, "eye_makeup": True}


def test_what_a_colleague_changed_arrives_and_only_once(desks):
    ann, bo, _ = desks
    bo.add(ann.export())
    bo.label("eyeglasses", False)
    step = bo.label("eye_makeup", True)
    ann.table("yes,")
    ann.add(bo.export())
    assert ann.labels == {"eyeglasses": False, "eye_makeup": True}
    ann.label("eyeglasses", True)
    curate.undo(bo.workspace, step)
    bo.label("narrow_eyes", True)  # The value that it had, but now on his word.
    ann.add(bo.export())
    assert ann.labels == {"eyeglasses": True, "narrow_eyes": True}


def test_copies_of_a_workspace_are_colleagues(desks):
    ann, bo, cy = desks
    ann.export()
    ann.workspace.close()
    for desk, name in (bo, "eye_makeup"), (cy, "eyeglasses"):
        shutil.copytree(ann.workspace.root, desk.workspace.root)
        desk.label(name, False)
    for desk in bo, cy:
        ann.add(desk.export())
    assert ann.labels == {"eyeglasses": False, "narrow_eyes": True, "eye_makeup": False}


def test_a_cell_that_was_edited_by_hand_arrives(desks):
    ann, bo, _ = desks
    bo.add(folder := ann.export())
    manifest = Path(folder, "manifest.csv")
    (row,) = csv.DictReader(manifest.read_text("utf-8-sig").splitlines())
    manifest.write_bytes(write_csv(list(row), [[*(row | {"eyeglasses": "no"}).values()]]))
    ann.table(",")
    ann.add(folder)
    bo.add(folder)
    assert ann.labels == {"eyeglasses": False}
    assert bo.labels == {"eyeglasses": False, "narrow_eyes": True}


def test_ones_own_export_rebuilds_a_face_that_was_removed(desks):
    ann, bo, _ = desks
    folder = ann.export()
    curate.remove(ann.workspace, ann.face.id)
    for _ in range(2):
        ann.add(folder)
        bo.add(ann.export())
        assert ann.labels == bo.labels == {"eyeglasses": True, "narrow_eyes": True}


def test_stamps_tell_nothing_of_their_maker_or_of_sensitive_labels(workspace):
    photo, cells = save(Path("a.jpg"), jpeg(1)), []
    for name in "one", "two":
        own = curate.Workspace("same-place")
        curate.add(own, photo, attribute="eyeglasses", licence="CC0")
        curate.label(own, photo, "white", True)
        curate.export(own, f"{name}-all", with_ethnicity=True)
        curate.undo(own)
        fingerprint = curate.export(own, name).fingerprint
        (row,) = csv.DictReader(Path(name, "manifest.csv").read_text("utf-8-sig").splitlines())
        assert re.fullmatch(r"[0-9a-f]{8}:\+eyeglasses", row["label_stamps"])
        cells.append((row["label_stamps"], fingerprint))
        own.close()
        shutil.rmtree(own.root)
    assert [first == second for first, second in zip(*cells, strict=True)] == [False, True]


def test_an_echo_brings_back_no_licence_that_was_undone(workspace):
    step = curate.add(workspace, save(Path("a.jpg"), jpeg(1)), licence="CC0").step
    curate.add(workspace, curate.export(workspace, "x").folder)
    curate.undo(workspace, step)
    with pytest.raises(curate.CurateError, match="no licence"):
        curate.export(workspace, "release")


def test_what_a_manifest_brings_is_neither_ones_own_word_nor_a_query(desks):
    ann, bo, _ = desks
    sql(ann.workspace, "UPDATE statements SET origin = 'keyword', voice = 'glasses'")
    relabel(ann.workspace)
    ann.label("eye_makeup", True)
    bo.add(ann.export())
    bo.label("eyeglasses", True)
    statements = bo.statements
    corrected = {s["attribute"]: s["imported"] for s in statements if s["origin"] == "correction"}
    assert corrected == {"eye_makeup": True, "eyeglasses": False}
    assert curate.review_status(bo.workspace).queries == []


def test_a_manifest_without_its_pictures_labels_the_faces_that_one_has(desks):
    ann, bo, _ = desks
    source = ann.face.source
    bo.add(ann.export())
    bo.label("eye_makeup", True)
    ann.add(save(Path("mail/manifest.csv"), Path(bo.export(), "manifest.csv").read_bytes()))
    assert (ann.labels["eye_makeup"], ann.face.source) == (True, source)
