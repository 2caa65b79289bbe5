"""What keeps the database small, and rid of what was deleted."""

import io
import random
import re
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis.strategies import integers
from PIL import Image

import curate
from attributes.features import recipe_named, recipe_with_key
from curate.corpus.stored import thumbnail_of
from curate.db.connection import Connection
from curate.db.vectors import packed, unpacked
from curate.ingest.analysis import analyse
from data_manifests.errors import CurateError
from periocular.finders import finder_named
from tests.support.database import sql
from tests.support.faces import face, save

RICH = recipe_named("rich", "mediapipe")


def names_in(path):
    files = path.parent.glob(f"{path.name}*")
    return {name.decode() for f in files for name in re.findall(rb"<\d{6}>", f.read_bytes())}


def churned(path, seed):
    """Rows that grow, shrink and go, so that SQLite moves them about. Returns those that stay."""
    db, chance = Connection(path), random.Random(seed)
    db.create()
    db.write("CREATE TABLE people (name TEXT UNIQUE, more BLOB)")
    names = [f"<{number:06}>" for number in chance.sample(range(10**6), 4000)]
    db.write_many("INSERT INTO people VALUES (?, x'')", ((name,) for name in names))
    for _ in range(3):
        sizes = ((chance.choice((0, 30, 300, 5000)), name) for name in chance.sample(names, 1500))
        db.write_many("UPDATE people SET more = zeroblob(?) WHERE name = ?", sizes)
        db.write_many("DELETE FROM people WHERE name = ?", ((names.pop(),) for _ in range(700)))
    return db, set(names)


@pytest.mark.parametrize("seed", range(3))
def test_wiping_removes_the_copies_that_secure_delete_leaves(tmp_path, seed):
    path = tmp_path / "corpus.sqlite"
    db, staying = churned(path, seed)
    db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    rows = list(map(tuple, db.rows("SELECT * FROM people")))
    assert names_in(path) > staying

    assert db.wipe()
    assert names_in(path) == staying
    assert list(map(tuple, db.rows("SELECT * FROM people"))) == rows
    assert db.value("PRAGMA integrity_check") == "ok"


def test_no_connection_writes_back_a_page_that_it_read_before_the_wiping(tmp_path):
    path = tmp_path / "corpus.sqlite"
    db, staying = churned(path, 0)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("PRAGMA cache_size = 100000")
        db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        other.execute("SELECT * FROM people").fetchall()
        assert db.wipe()
        other.execute("UPDATE people SET more = randomblob(length(more)) WHERE length(more) = 30")
        assert names_in(path) == staying


def test_wiping_beside_a_writer_loses_nothing(tmp_path):
    db, staying = churned(tmp_path / "corpus.sqlite", 0)

    def write():
        for number in range(300):
            db.write("INSERT INTO people VALUES (?, zeroblob(200))", (str(number),))

    writer = threading.Thread(target=write)
    writer.start()
    wiped = [db.wipe() for _ in range(3)]
    writer.join()
    assert all(wiped)
    assert db.value("SELECT count(*) FROM people") == len(staying) + 300
    assert db.value("PRAGMA integrity_check") == "ok"


def test_wiping_stops_at_a_damaged_page(tmp_path):
    path = tmp_path / "corpus.sqlite"
    db, _ = churned(path, 0)
    page = db.value("SELECT rootpage FROM sqlite_schema WHERE name = 'people'")
    db.close()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 8)
    with pytest.raises(CurateError, match=f"page {page} is damaged.*curate check"):
        db.wipe()


@given(integers(0, 2**32))
def test_packing_loses_nothing_of_a_recipes_values(seed):
    """Any value that half precision has, beside any other."""
    vector = np.frombuffer(np.random.default_rng(seed).bytes(2 * RICH.width), np.float16)
    vector = np.where(np.isnan(vector), np.float16(0), vector)
    for recipe in RICH, recipe_with_key("rich-2-mediapipe"):
        values = recipe.rounded(vector)
        assert (unpacked(packed(values, recipe), recipe) == values).all()


def test_a_faces_features_pack_into_under_a_byte_each(workspace):
    (found,) = curate.extract_features(workspace, face(30))
    assert len(packed(found.features, RICH)) < RICH.width


@pytest.mark.parametrize(("scale", "is_stored"), [(1, False), (3, True)])
def test_only_a_large_photos_thumbnail_is_stored(workspace, tmp_path, scale, is_stored):
    picture = face(30)
    path = save(tmp_path / "a.jpg", picture.resize([scale * side for side in picture.size]))
    curate.add(workspace, path, adults=True)
    assert bool(sql(workspace, "SELECT jpeg FROM thumbnails")[0][0]) == is_stored
    thumbnails = (
        thumbnail_of(workspace, workspace.db.images.get(1)),
        analyse(path.read_bytes(), workspace.finder, screened=False).thumbnail,
    )
    cut, first = (np.asarray(Image.open(io.BytesIO(jpeg)), float) for jpeg in thumbnails)
    assert abs(cut - first).mean() < 0.1


def test_measuring_again_stores_no_small_photos_thumbnail(workspace, configure, tmp_path):
    curate.add(workspace, save(tmp_path / "a.jpg", face(30)), adults=True)
    configure('finder = "dlib"')
    assert curate.remeasure(workspace).measured == 1
    assert sql(workspace, "SELECT jpeg FROM thumbnails") == [(b"",)]
    assert thumbnail_of(workspace, workspace.db.images.get(1)).startswith(b"\xff\xd8")


@pytest.mark.parametrize("finder", ["dlib", "mediapipe"])
def test_packing_loses_nothing_of_the_landmarks(finder):
    scheme = finder_named(finder).scheme
    points = np.random.default_rng(0).normal(0, 900, (len(scheme.mirror), scheme.dimensions))
    assert (scheme.from_bytes(scheme.to_bytes(points)) == points.astype(np.float32)).all()
