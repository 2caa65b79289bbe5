"""A large corpus in seconds, by repeating the rows of a small real one."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
from PIL import Image

import curate
from curate.classifiers.ranking import scores_of
from curate.tables.cells import write_csv
from data_manifests.attributes import Catalogue
from tests.support.database import sql

RANKED = "thick_eyebrows"
_PHOTOS = 200
# What differs in the k-th repeat. `step` is the largest image id of the small corpus.
_SHIFTED = ("image_id", "first_id", "second_id", "cluster", "kept_id")
_NUMBERED = ("number", "record", "sighting")
_RENAMED = ("record_id", "duplicate_of")
_TABLES = (
    *("images", "faces", "thumbnails", "pixel_checks", "sightings"),
    *("statements", "labels", "features", "predictions"),
)


def small_corpus(celeba, folder):
    """Real faces with copies and rejections, and random labels, queries and likely errors."""
    random, names, photos = np.random.default_rng(0), list(Catalogue()), folder / "photos"
    photos.mkdir()
    for number, path in enumerate(sorted(celeba.glob("images/*.jpg"))[:_PHOTOS]):
        picture = Image.open(path)
        picture.resize((60, 73) if number % 10 == 1 else picture.size).save(photos / path.name)
        if number % 10 == 0:
            picture.save(photos / f"copy-{path.name}", quality=50)
    tables = []
    for number, share in enumerate((0.8, 0.05)):
        paths = [path for path in sorted(photos.iterdir()) if random.random() < share]
        rows = ([path, *(random.random(len(names)) < 0.2)] for path in paths)
        tables.append(folder / f"labels-{number}.csv")
        tables[-1].write_bytes(write_csv(["file", *names], rows))
    small = curate.Workspace(folder / "small")
    curate.add(small, photos, labels=tables)
    curate.train_attributes(small)
    scores_of(small, RANKED, [image for (image,) in sql(small, "SELECT id FROM images")])
    sql(small, "UPDATE sightings SET query = 'query ' || (200 / (1 + rowid * 37 % 200) - 1)")
    sql(small, "UPDATE predictions SET suspect = image_id % 30 = 0")
    return small


def replicate(small, root, images):
    """A workspace of at least so many images. The repeats have thumbnails, but no originals."""
    small.close()
    shutil.copytree(small.root, root)
    large = curate.Workspace(root)
    with closing(sqlite3.connect(large.database)) as db, db:
        step, count = db.execute("SELECT max(id), count(*) FROM images").fetchone()
        db.execute("ATTACH ? AS small", (str(small.database),))
        for table in _TABLES:
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(_repeated(table, name, step) for name in names)
            db.executemany(
                f"INSERT INTO {table} SELECT {values} FROM small.{table}",
                ({"k": k} for k in range(1, -(-images // count))),
            )
    return large


def _repeated(table, name, step):
    if name in _SHIFTED or (table, name) == ("images", "id"):
        return f"{name} + :k * {step}"
    if name in _NUMBERED:
        return f"{name} + :k * {2 * step}"
    if (table, name) == ("statements", "id"):
        return "NULL"
    if name in (*_RENAMED, "sha256") or (table, name) == ("sightings", "id"):
        return f"substr({name}, 1, length({name}) - 8) || printf('%08x', :k)"
    if name == "source":
        return "source || '.' || :k"
    if name == "merit":
        return "merit + :k * 1e-6"
    return name
