"""Building a workspace with the code of a release, and comparing it with what opens today."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from PIL import Image

import curate
from curate.tables.cells import write_csv
from data_manifests.demo_labels import demo_labels
from tests.support.faces import encoded, face, save, subject_folders

PROJECT = Path(__file__).parents[2]


def build(commit, script, folder, code):
    """Run a script of this folder with that commit's packages. Returns what it found."""
    archive = subprocess.run(["git", "-C", PROJECT, "archive", commit], capture_output=True)
    if archive.returncode and not os.environ.get("CI"):
        pytest.skip("It takes a clone with the project's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(code, filter="data")
    subjects, photos = range(1, 15), (1, 4, 9)
    subject_folders(folder / "photos", subjects, photos)
    rows = [
        (f"photos/s{s:02}/{p}.jpg", f"s{s:02}", 12 if (s, p) == (12, 9) else 30, split, glasses)
        for s in subjects
        for p in photos
        for split, glasses in [
            ("test" if s in (1, 13) else "train", demo_labels(s, p)["eyeglasses"])
        ]
    ]
    save(folder / "labels.csv", write_csv(("file", "subject", "age", "split", "eyeglasses"), rows))
    save(folder / "photos/copy.jpg", encoded(face(3), quality=50))
    save(folder / "faceless.png", encoded(Image.radial_gradient("L"), "PNG"))
    subject_folders(folder / "training", range(21, 33), (1, 3, 5))
    subject_folders(folder / "enrolled", range(33, 38), (1, 3, 5))
    subject_folders(folder / "probes", range(33, 40), [2])
    copy = shutil.copy(PROJECT / "tests/support" / script, code)
    # The workers that it starts must find the same code.
    environment = os.environ | {"PYTHONPATH": str(code)}
    subprocess.run([sys.executable, copy], cwd=folder, check=True, env=environment)
    found = json.loads((folder / "found.json").read_text())
    assert found["module"].startswith(str(code))
    return folder, found


def with_keys_of(before, now):
    """Later versions add fields, and keep those that there were."""
    now = json.loads(json.dumps(now, default=vars))
    return [{key: new[key] for key in old} for old, new in zip(before, now, strict=True)]


def scores_of(identified):
    return [
        {c["subject"]: pytest.approx(c["score"], abs=1e-3) for c in e["candidates"]}
        for e in identified
    ]


def assert_models_answer_as_before(workspace, built):
    folder, found = built
    described = with_keys_of(found["described"], curate.describe(workspace, [folder / "probes"]))
    assert [d["scores"] for d in described] == [
        pytest.approx(d["scores"], abs=1e-3) for d in found["described"]
    ]
    identified = with_keys_of(found["identified"], curate.identify(workspace, [folder / "probes"]))
    names = [entry["match"] for entry in identified]
    assert names == [entry["match"] for entry in found["identified"]]
    assert any(names)
    assert [{c["subject"]: c["score"] for c in e["candidates"]} for e in identified] == scores_of(
        found["identified"]
    )
    verdict = curate.verify(workspace, folder / "probes/s33/2.jpg", folder / "enrolled/s33/1.jpg")
    assert verdict.score == pytest.approx(found["verified"]["score"], abs=1e-3)
    assert with_keys_of([found["gallery"]], [curate.list_gallery(workspace)]) == [found["gallery"]]


KILLED = """
import os, sqlite3, sys, curate
connect, left = sqlite3.connect, [int(sys.argv[1])]
def die_in_time(statement):
    if left[0] != int(sys.argv[1]) or statement.lstrip().startswith("BEGIN"):
        left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), 9)
def watched(*arguments, **options):
    db = connect(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")  # So that changes reach the file before the end.
    db.set_trace_callback(die_in_time)
    return db
sqlite3.connect = watched
curate.status(curate.Workspace())
"""
