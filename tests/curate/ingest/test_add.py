from pathlib import Path

import pytest

import curate
from tests.support.faces import encoded, face, jpeg, save


def table(text, name="t.csv"):
    return [save(Path(name), text.encode())]


def statuses(workspace):
    return {
        Path(r.source).name: r.reason[:5] if r.reason else r.status
        for r in curate.list_records(workspace)
    }


def originals(workspace):
    return list(workspace.originals.glob("*/*"))


def test_a_minor_stays_out_under_any_name_until_a_table_gives_an_adult_age(workspace):
    for name in "a.jpg", "copy.jpg":
        save(Path("p", name), jpeg(1))
    curate.add(workspace, ["p"], labels=table("file,age\np/a.jpg,12"))
    curate.add(workspace, ["p"], labels=table("file,glasses\np/a.jpg,no", "other.csv"))
    assert statuses(workspace) == {"a.jpg": "minor", "copy.jpg": "minor"}
    assert not originals(workspace)
    curate.add(workspace, ["p"], labels=table("file,age\np/a.jpg,21"))
    assert statuses(workspace) == {"a.jpg": "kept", "copy.jpg": "duplicate"}


def test_a_face_found_to_be_a_minors_takes_its_copies_along_and_can_be_forgotten(workspace):
    save(Path("p/a.jpg"), jpeg(1))
    save(Path("p/b.jpg"), encoded(face(1), quality=50))
    curate.add(workspace, ["p"])
    curate.add(workspace, ["p"], labels=table("file,age\np/a.jpg,12"))
    assert statuses(workspace) == {"a.jpg": "minor", "b.jpg": "minor"}
    assert "<img" not in curate.report(workspace).read_text()
    curate.forget(workspace, [curate.list_records(workspace)[0].id])
    assert not originals(workspace)


def test_a_file_that_is_only_saved_again_keeps_its_labels_and_credit(workspace):
    path = save(Path("a.jpg"), jpeg(1))
    curate.add(workspace, [path], attribute="old", licence="CC0")
    curate.label(workspace, curate.list_records(workspace)[0].id, "male", True)
    save(path, encoded(face(1), comment="Tagged"))
    curate.add(workspace, [path])
    (record,) = curate.list_records(workspace)
    assert (record.status, record.labels["old"], record.labels["male"], record.licence) == (
        "kept",
        True,
        True,
        "CC0-1.0",
    )


def test_another_photo_at_the_same_path_inherits_nothing(workspace):
    path = save(Path("a.jpg"), jpeg(1))
    curate.add(
        workspace, [path], labels=table("file,old,subject\na.jpg,1,Jose\u0301"), licence="CC0"
    )
    save(path, jpeg(2))
    curate.add(workspace, [path])
    curate.forget(workspace, subjects=["Jos\u00e9"])
    (record,) = curate.list_records(workspace)
    assert (record.status, record.labels["old"], record.licence) == ("kept", None, None)
    assert [path.read_bytes() for path in originals(workspace)] == [jpeg(2)]


def test_a_new_licence_brings_its_own_link(workspace):
    for licence in "CC-BY-4.0", "CC-BY-NC":
        curate.add(workspace, [save(Path("~a.jpg"), jpeg(1))], licence=licence)
    assert curate.list_records(workspace)[0].licence_url is None


def test_a_table_leaves_a_manifests_keyword_labels_alone(workspace):
    save(Path("a.jpg"), jpeg(1))
    curate.add(workspace, table("file,old,keyword_labels\na.jpg,yes,old", "manifest.csv"))
    curate.add(workspace, ["a.jpg"], labels=table("file,male\na.jpg,1"))
    assert curate.status(workspace).labels["old"].from_keywords == 1


@pytest.mark.parametrize(
    "name", [f"originals/ab/{'ab' * 32}", "models/gallery.npz.partial", "report.html.partial"]
)
def test_forget_sweeps_what_an_interruption_left_and_nothing_of_the_users(workspace, name):
    curate.add(workspace, [save(Path("a.jpg"), jpeg(1))])
    left, mine = (save(workspace.root / path, b"x") for path in (name, "movies/a.mp4.partial"))
    curate.forget(workspace, ["a.jpg"])
    assert (left.exists(), mine.exists()) == (False, True)
