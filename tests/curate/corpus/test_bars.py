"""Each cause for keeping a photo out, against each command that uses photos."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

import curate
from curate.browser.cards import tiles
from curate.classifiers.labels import read_labels
from curate.corpus.splits import place_faces
from tests.support.database import sql
from tests.support.faces import encoded, face, jpeg, save
from tests.support.fake_finder import fake_finder
from tests.support.looks import looking
from tests.support.marks import mark_for_removal

PHOTO = Path("people/ann/1.jpg")


def table(workspace, text):
    curate.add(workspace, labels=save(Path("t.csv"), text.encode()))


def removed_and_then_a_minors(workspace):
    curate.remove(workspace, PHOTO)
    table(workspace, "subject,age\nann,15")


def named_after_withdrawing(workspace):
    curate.add(workspace, save(Path("zed/1.jpg"), jpeg(5)), by_folder="subject")
    curate.forget(workspace, subjects="zed")
    table(workspace, f"file,subject\n{PHOTO},Zed")


CAUSES = {
    "named later": named_after_withdrawing,
    "none": lambda workspace: None,
    "excluded": lambda workspace: curate.exclude_faces(workspace, PHOTO),
    "marked": lambda workspace: mark_for_removal(workspace, PHOTO),
    "minor": lambda workspace: table(workspace, f"file,age\n{PHOTO},15"),
    "age unclear": lambda workspace: table(workspace, f"file,age\n{PHOTO},banana"),
    "young": lambda workspace: None,
    "artwork": lambda workspace: None,
    "minor subject": lambda workspace: table(workspace, "subject,age\nann,15"),
    "minor once removed": removed_and_then_a_minors,
    "forgotten": lambda workspace: curate.forget(workspace, PHOTO),
    "withdrawn": lambda workspace: curate.forget(workspace, subjects="ann"),
}
ACCIDENTS = {
    "untouched": lambda: None,
    "saved again": lambda: save(PHOTO, encoded(face(1), comment="five stars")),
    "resized": lambda: save(PHOTO, face(1).resize((150, 183))),
}


def uses(workspace):
    """What was done with Ann's photo."""
    records = [r for r in curate.list_records(workspace) if "ann" in Path(r.source).parts]
    ids = [record.id for record in records]
    rows = sql(workspace, "SELECT image_id FROM records WHERE source GLOB '*[/\\]ann[/\\]*'")
    images = {image for (image,) in rows}
    templates = curate.list_gallery(workspace).subjects
    curate.export(workspace, "public")
    curate.export(workspace, "private", private=True)
    page = curate.report(workspace).read_text("utf-8")
    found = {
        "store": len(list(workspace.originals.glob("*/*"))) > 1,
        "browse": any(tile["shown"] for tile in tiles(workspace, ids)),
        "report": page.count("data:image/jpeg") > 1,
        "review": not images.isdisjoint(place_faces(workspace)),  # What a push chooses among.
        "train": not images.isdisjoint(read_labels(workspace)["narrow_eyes"].images.tolist()),
        "dataset": len(curate.FaceDataset(workspace)) > 1,
        "dataframe": len(curate.to_dataframe(workspace)) > 1,
        "export": ",ann," in Path("private/manifest.csv").read_text(),
        "publish": len(list(Path("public").glob("t*/*.jpg"))) > 1,
        "template": "ann" in templates,
        "identify": bool(curate.identify(workspace, PHOTO)[0].candidates),
        "enroll": curate.enroll(workspace, "people").enrolled > 1,
    }
    return {use for use, was in found.items() if was}


MATCHING = {"template", "identify", "enroll"}
CORPUS = {"review", "train", "dataset", "dataframe", "export", "publish"}
ALLOWED = {
    "named later": {"store", "browse"},
    "none": {"store", "browse", "report", *MATCHING, *CORPUS},
    "excluded": {"store", "browse", "report", *MATCHING},
    "marked": {"store", "browse"},
    "age unclear": {"store", "browse"},
    "young": {"store", "browse", *MATCHING},
    "artwork": {"store", "browse", *MATCHING},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bars")
    save(folder / PHOTO, jpeg(1))
    save(folder / "people/bo/1.jpg", jpeg(3))
    workspace = curate.Workspace(folder / "enrolled")
    with fake_finder():
        curate.enroll(workspace, folder / "people")
    workspace.close()
    return folder


@pytest.mark.parametrize("accident", ACCIDENTS)
@pytest.mark.parametrize("cause", CAUSES)
def test_a_photo_is_used_only_as_its_cause_allows(built, workspace, cause, accident):
    shutil.copytree(built / "people", "people")
    shutil.copytree(built / "enrolled", workspace.root)
    with fake_finder(), looking({1: cause} if cause in ("young", "artwork") else {}):
        curate.add(workspace, "people", by_folder="subject", licence="CC0", attribute="narrow_eyes")
        CAUSES[cause](workspace)
        ACCIDENTS[accident]()
        curate.add(workspace, PHOTO)
        assert uses(workspace) == ALLOWED.get(cause, set())


def test_a_picture_that_could_not_be_screened_is_in_no_report(workspace):
    curate.add(
        workspace, [save(Path("a.jpg"), jpeg(1)), save(Path("b.jpg"), Image.radial_gradient("L"))]
    )
    assert curate.status(workspace).reasons == {"no face": 1}
    assert curate.report(workspace).read_text("utf-8").count("data:image/jpeg") == 1
