"""Builds a workspace with the released code, and prints what that code finds in it.

Run as a script, with the released packages first on the path.
"""

import json
from importlib import import_module
from pathlib import Path

import curate


def answer(workspace, records, values):
    """What `review pull` stores, with no server."""
    from curate.decisions import redecide

    with workspace.writing() as db:
        db.execute("INSERT INTO tasks VALUES ('k', 'own', 'old', 'grid', 'done')")
        db.execute("INSERT INTO annotators (name) VALUES ('a@example.org')")
        for place, (record, value) in enumerate(zip(records, values, strict=True)):
            query = "INSERT INTO tiles SELECT 'k', ?, image_id, 0 FROM sources WHERE id = ?"
            db.execute(query, (place, record.id))
            db.execute(
                "INSERT INTO answers VALUES ('k', ?, 'a@example.org', ?, 2, '2026')", (place, value)
            )
    redecide(workspace)


def main():
    import_module("curate.workers")._WORTH_A_POOL = 10_000  # Each pool takes seconds to start.
    workspace = curate.Workspace("workspace")
    curate.add(workspace, ["photos"], labels=["labels.csv"], licence="CC0", creator="AT&T")
    curate.add(workspace, ["faceless.png"])
    kept = curate.list_records(workspace, "kept")
    answer(workspace, kept[:3], (True, False, None))
    curate.label(workspace, kept[4].id, "male", True)
    curate.forget(workspace, ["photos/s05/1.jpg"])
    curate.train_attributes(workspace)
    curate.train_matcher(workspace, "training")
    curate.enroll(workspace, "enrolled")
    curate.evaluate(workspace, "training", methods=["umlbp"])
    curate.export(workspace, "release")
    found = {
        "module": curate.__file__,
        "records": curate.list_records(workspace),
        "described": curate.describe(workspace, ["probes"]),
        "identified": curate.identify(workspace, ["probes"]),
        "verified": curate.verify(workspace, "probes/s33/2.jpg", "enrolled/s33/1.jpg"),
        "gallery": curate.list_gallery(workspace),
        "review": curate.review_status(workspace),
    }
    workspace.close()
    Path("found.json").write_text(json.dumps(found, default=vars))


if __name__ == "__main__":
    main()
