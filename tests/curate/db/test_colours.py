import json
import sqlite3
from contextlib import closing
from pathlib import Path

import curate
from curate.db.migrations import scripts
from periocular.finders import finder_named
from tests.support.colours import PROPHOTO, in_profile, profile
from tests.support.database import sql
from tests.support.faces import PORTRAIT, encoded, jpeg, save


def test_a_profiled_picture_of_format_2_is_measured_again(workspace, tmp_path):
    stored = in_profile(PORTRAIT, PROPHOTO, 1.8)
    save(Path("in/a.png"), encoded(stored, "PNG", icc_profile=profile(PROPHOTO, 1.8)))
    save(Path("in/b.jpg"), jpeg(1))
    curate.add(workspace, "in")
    images = "SELECT id, sha256, format, width, height, quantisation, finder, merit, measures"
    fresh = sql(workspace, f"{images} FROM images ORDER BY format")

    old = curate.Workspace(tmp_path / "old")
    for _, sha256, *_ in fresh:
        save(old.original(sha256), workspace.original(sha256).read_bytes())
    with closing(sqlite3.connect(old.root / "corpus.sqlite")) as db, db:
        db.create_function("subject_key", 1, str, deterministic=True)
        db.executescript(
            f"{scripts()[1]} {scripts()[2]} PRAGMA user_version = 2; DELETE FROM notes;"
        )
        stale = json.dumps(dict.fromkeys(json.loads(fresh[0][-1]), 0))
        columns = images.removeprefix("SELECT")
        insert = f"INSERT INTO images ({columns}, cluster) VALUES ({'?, ' * 9} ?1)"
        db.executemany(insert, [(*row[:-1], stale) for row in fresh])
        faces = sql(
            workspace,
            "SELECT image_id, landmarks, fingerprint FROM faces NATURAL JOIN fingerprints",
        )
        points = finder_named(workspace.finder).scheme.from_bytes
        db.executemany(
            "INSERT INTO faces VALUES (?, ?, ?)",
            ((id_, points(own).astype("<f4").tobytes(), hashes) for id_, own, hashes in faces),
        )
        db.execute("INSERT INTO features SELECT id, 'recipe', x'00' FROM images")

    with closing(old):
        plain, profiled = fresh
        assert curate.status(old).next == "curate remeasure"
        assert sql(old, "SELECT image_id FROM features") == [plain[:1]]
        assert [curate.remeasure(old).measured for _ in range(2)] == [1, 0]
        assert sql(old, "SELECT measures FROM images ORDER BY format") == [(stale,), profiled[-1:]]
