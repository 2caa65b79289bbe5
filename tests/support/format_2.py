"""Builds a workspace with a long history with the released code, and prints what that finds in it.

Run as a script, with the released packages first on the path.
"""

import json
import shutil
from importlib import import_module
from pathlib import Path

import curate


def table(name, text):
    Path(name).write_text(text)
    return name


def make_history(workspace):
    curate.add(workspace, "photos", labels="labels.csv", licence="CC0", creator="AT&T")
    curate.add(workspace, "extra", attribute="thin_eyebrows", licence="CC-BY-4.0")
    for cells in "yes,no,x1", "no,,x2":
        rows = f"file,narrow_eyes,eye_makeup,subject\nextra/a.jpg,{cells}\nextra/b.jpg,{cells}"
        curate.add(workspace, labels=table("more.csv", rows))
    curate.add(workspace, labels=table("people.csv", "subject,sex,age\nS02,m,\n77,,9"))
    curate.label(workspace, "extra/a.jpg", "thick_eyebrows", True)
    curate.label(workspace, "photos/s03/1.jpg", "eyeglasses", None)
    curate.keep(workspace, "extra/blurred.jpg")
    curate.keep(workspace, "extra/c-copy.jpg")
    curate.exclude_faces(workspace, "extra/d.jpg")
    curate.remove(workspace, ["extra/e.jpg", "extra/f.jpg"])
    curate.add(workspace, "extra/f.jpg", attribute="old")
    # A file is saved again, one is moved, and one is overwritten.
    Path("extra/a.jpg").write_bytes(Path("extra/a.jpg").read_bytes() + b"five stars")
    Path("extra/b.jpg").rename("extra/moved.jpg")
    shutil.copy("spare.jpg", "extra/g.jpg")
    curate.add(workspace, ["extra/a.jpg", "extra/moved.jpg", "extra/g.jpg"])
    curate.forget(workspace, subjects="s05")

    colleague = curate.Workspace("colleague")
    curate.add(colleague, curate.export(workspace, "there", private=True).folder)
    first = curate.list_records(colleague, "kept")[0]
    curate.label(colleague, first.id, "bags_under_eyes", True)
    curate.add(workspace, curate.export(colleague, "back", private=True).folder)


def main():
    import_module("curate.common.workers")._WORTH_A_POOL = 10_000  # Each takes seconds to start.
    workspace = curate.Workspace("workspace")
    make_history(workspace)
    curate.train_attributes(workspace)
    curate.export_model(workspace, "model.npz")
    curate.train_attributes(workspace, reducer="lda")
    curate.train_matcher(workspace, "training")
    curate.enroll(workspace, "enrolled")
    found = {
        "module": curate.__file__,
        "records": curate.list_records(workspace),
        "history": curate.history(workspace),
        "models": curate.list_models(workspace),
        "described": curate.describe(workspace, ["probes"]),
        "identified": curate.identify(workspace, ["probes"]),
        "verified": curate.verify(workspace, "probes/s33/2.jpg", "enrolled/s33/1.jpg"),
        "gallery": curate.list_gallery(workspace),
        "undone": {},
    }
    workspace.close()
    steps = [step.id for step in found["history"]]
    for name, order in ("backwards", steps), ("forwards", steps[::-1]):
        copy = curate.Workspace(shutil.copytree("workspace", name))
        found["undone"][name] = [
            (curate.undo(copy, step).id, curate.list_records(copy)) for step in order
        ]
    Path("found.json").write_text(json.dumps(found, default=vars))


if __name__ == "__main__":
    main()
