import shutil

import pytest
from PIL import Image

import curate
from curate.tables.cells import write_csv
from tests.support.database import plant, sql
from tests.support.faces import encoded, face, jpeg, save
from tests.support.marks import mark_for_removal


@pytest.fixture(scope="session")
def _varied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("varied")
    photos = folder / "photos"
    for number in range(1, 13):
        save(photos / f"person-{number:02}.jpg", jpeg(number))
    save(photos / "copy-of-01.jpg", encoded(face(1), quality=40))
    save(photos / "too-small.jpg", face(13).resize((50, 61)))
    save(photos / "no-face-here.png", encoded(Image.new("RGB", (90, 60), "teal"), "PNG"))
    save(photos / "broken-file.jpg", b"junk")
    save(photos / "marked-one.jpg", jpeg(14))
    save(photos / "marked-two.jpg", jpeg(15))
    tables = {
        "labels.csv": [(f"person-{n:02}.jpg", n <= 2, n % 2, None) for n in range(1, 7)],
        "second.csv": [("person-06.jpg", True, None, "train"), ("person-05.jpg", None, 1, "test")],
    }
    for name, rows in tables.items():
        (photos / name).write_bytes(write_csv(("file", "eyeglasses", "white", "split"), rows))
    built = curate.Workspace(folder / "workspace")
    curate.add(built, photos, labels=[photos / name for name in tables], licence="CC BY 4.0")
    for name in "marked-one.jpg", "marked-two.jpg":
        mark_for_removal(built, photos / name)
    plant(built, "*person-1[01].jpg", query="bushy brows")
    # As if a training run had doubted two labels, of which one is sensitive.
    sql(
        built,
        "INSERT INTO predictions SELECT image_id, ?, 0, ?, ?, 1 FROM sources WHERE source GLOB ?",
        ("eyeglasses", 0, 2.5, "*person-04.jpg"),
        ("white", 1, -2.5, "*person-03.jpg"),
    )
    built.close()
    return built.root


@pytest.fixture
def varied(_varied, workspace):
    """Twelve kept faces, and one or two records of every other kind."""
    shutil.copytree(_varied, workspace.root)
    return workspace
