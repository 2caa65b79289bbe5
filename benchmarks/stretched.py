"""Whether stretched copies are known: as duplicates, of forgotten photos and of minors' photos.

The photos are of adults. A table gives them a child's age.
"""

import shutil
from pathlib import Path

import numpy as np

import curate
from benchmarks.common import scratch, table
from benchmarks.copy_sets import opened, parser, photo_sets
from benchmarks.edits import EDITS

_KINDS = "stretched by 1.2 to 1.5", "stretched by 1.5 to 2", "cropped and stretched"


def write(folder, photos):
    folder.mkdir()
    for name, content in photos.items():
        (folder / f"{name}.jpg").write_bytes(content)


def records(workspace, folder):
    """By photo, the records of this folder."""
    found = curate.list_records(workspace, source=str(folder))
    return {Path(record.source).stem: record for record in found}


def after(prepared, folder):
    """The records of the copies, and of the originals, when only these copies are added."""
    workspace = curate.Workspace(shutil.copytree(prepared.root, f"{prepared.root}-{folder.name}"))
    curate.add(workspace, folder, adults=True)
    found = records(workspace, folder), records(workspace, folder.with_name("originals"))
    workspace.close()
    return found


def prepare(folder):
    originals = folder / "originals"
    kept, forgotten, minors = (curate.Workspace(folder / n) for n in ("kept", "gone", "minors"))
    for workspace in kept, forgotten:
        curate.add(workspace, originals, adults=True)
    curate.forget(forgotten, list(originals.iterdir()))
    ages = folder / "ages.csv"
    ages.write_text("file,age\n" + "".join(f"{path},9\n" for path in originals.iterdir()))
    curate.add(minors, originals, labels=ages, adults=True)
    usable = {name for name, record in records(kept, originals).items() if record.status == "kept"}
    for workspace in kept, forgotten, minors:
        workspace.close()
    return kept, forgotten, minors, usable


def measure(photos, folder):
    """Shares are of the copies that pass the quality limits, since no other could get in."""
    write(folder / "originals", photos)
    kept, forgotten, minors, usable = prepare(folder)
    random = np.random.default_rng(4)
    for number, kind in enumerate(_KINDS):
        own = folder / f"copies{number}"
        write(own, {name: EDITS[kind](opened(photos[name]), random) for name in sorted(usable)})
        copies, originals = after(kept, own)
        names = [name for name in usable if copies[name].status != "rejected"]
        merged = [n for n in names if {copies[n].status, originals[n].status} != {"kept"}]
        of_forgotten, of_minors = after(forgotten, own)[0], after(minors, own)[0]
        yield (
            *(kind, len(names), len(merged) / len(names)),
            np.mean([originals[name].status == "kept" for name in merged]),
            np.mean([name not in of_forgotten for name in names]),
            np.mean([of_minors[name].status == "rejected" for name in names]),
        )


def main():
    options = parser(__doc__, photos=100).parse_args()
    for name, photos in photo_sets(options):
        step = max(len(photos) // options.photos - 1, 1)
        with scratch() as folder:
            rows = list(measure(dict(list(photos.items())[::step][: options.photos]), folder))
        table((name, "Copies", "Duplicate", "Original kept", "Forgotten", "A minor's"), rows)


if __name__ == "__main__":
    main()
