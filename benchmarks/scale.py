"""Every command on FairFace's training photos, and on the first tenth of them.

The two workspaces are built once, and kept in the folder `work`. The other commands run on copies.
"""

import json
import os
import subprocess
import sys

import curate
from benchmarks.common import CURRENT, arguments, scratch, table, timed
from benchmarks.labelled import copy_of

_TABLE = "fairface_label_train.csv"
_SHARES = 10, 1
# PHOTO is a kept photo, another each time, and OUT a new path.
_COMMANDS = (
    "status",
    "list",
    "list --status kept --attribute male --value disputed",
    "history",
    "audit",
    "models list",
    "label PHOTO old yes",
    "exclude PHOTO",
    "undo",
    "remove PHOTO --yes",
    "add PHOTO",
    "describe PHOTO",
    "filter",
    "dedup",
    "check",
    "rank thick_eyebrows",
    "train-attributes",
    "inspect",
    "export OUT --private",
    "forget PHOTO --yes",
    "report",
    "forget PHOTO --yes",
)


def built(fairface, work, share):
    """A trained workspace of one in `share` of the photos, and what its first commands cost."""
    workspace, noted = curate.Workspace(work / f"fairface-{share}"), work / f"built-{share}.json"
    if not noted.exists():
        header, *rows = (fairface / _TABLE).read_text().splitlines()
        rows, photos = rows[: len(rows) // share], work / f"photos-{share}"
        (photos / "train").mkdir(parents=True)
        for file in (row.partition(",")[0] for row in rows):
            os.link(fairface / file, photos / file)
        (photos / _TABLE).write_text("\n".join([header, *rows]))
        costs = {
            "add FOLDER --labels TABLE": cost(
                workspace, "add", photos, "--labels", photos / _TABLE
            ),
            "train-attributes, the first time": cost(workspace, "train-attributes"),
        }
        noted.write_text(json.dumps(costs))
    return workspace, json.loads(noted.read_text())


def cost(workspace, *words):
    run = CURRENT.run(workspace.root, *words)
    return run.seconds, run.peak


def costs_of(workspace, folder):
    photos = (record.source for record in curate.list_records(workspace, "kept")[::50])
    costs = {}
    for command in _COMMANDS:
        given = {"PHOTO": next(photos), "OUT": folder / "out"}
        name = f"{command}, with a report" if command in costs else command
        costs[name] = cost(workspace, *(given.get(word, word) for word in command.split()))
        print(name, *costs[name], file=sys.stderr)
    workspace.report_file.unlink()
    seconds = timed(lambda: curate.forget(workspace, [next(photos)]), repeats=5)
    return costs | {"curate.forget(...), in a running program": (seconds, None)}


def megabytes(workspace):
    """Of all but the originals, and of them."""
    workspace.close()
    whole, originals = (
        sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        for folder in (workspace.root, workspace.originals)
    )
    return whole - originals, originals


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def main():
    options = arguments(__doc__, "fairface_train", "work")
    ours, bare = (
        timed(python, *a, repeats=9) for a in (("-m", "curate", "--help"), ("-c", "import typer"))
    )
    print(f"`curate --help` takes {ours:.2f} s, {ours / bare:.1f} times a bare `import typer`.")
    columns = []
    for share in _SHARES:
        workspace, costs = built(options.fairface_train, options.work, share)
        print(
            f"{curate.status(workspace).kept:,} kept: "
            "{:,.0f} MB beside {:,.0f} MB of originals.".format(*megabytes(workspace))
        )
        with scratch() as folder:
            columns.append(costs | costs_of(copy_of(workspace, folder / "copy"), folder))
    table(
        ("Command", "A tenth, s", "All, s", "A tenth, GB", "All, GB"),
        (
            (
                name,
                *(f"{own[name][k]:.2f}" if own[name][k] else "" for k in (0, 1) for own in columns),
            )
            for name in columns[0]
        ),
    )


if __name__ == "__main__":
    main()
