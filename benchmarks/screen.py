"""Whom and what the screen holds, among faces that it was not fitted to.

Shares are of the faces that pass the quality limits, unless a row says that it counts photos.
"""

from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks import screen_sets as sets
from benchmarks.common import table
from curate.duplicates.registration import decoded
from periocular.screen import look_at

_HEADER = "Faces", "Held", "As young", "As a clear child", "As no photo of a person"
_EXACT_AGES = {"under 13": range(13), "13 to 17": range(13, 18), "18 to 24": range(18, 25)}


def doubts(paths, cache, change=None):
    faces = (face for face in sets.find_faces(paths, cache).items() if face[1].is_usable)
    return {
        path: look_at(change(pixels) if change else pixels).look
        for path, face in faces
        for pixels in [decoded(face.thumbnail)]
    }


def row(name, found):
    counts, total = Counter(found), max(len(found), 1)
    kinds = ("young", "child", "artwork", "animal"), ("young", "child"), ("child",)
    shares = (sum(counts[k] for k in own) / total for own in (*kinds, ("artwork", "animal")))
    return name, f"{len(found):,}", *shares


def fairface_rows(options):
    minors = [p for p in sets.fairface(options.fairface_train)[sets.MEASURED :] if p.age < 20]
    people = minors + [p for p in sets.fairface(options.fairface) if p.age >= 20]
    found = doubts([person.path for person in people], options.cache)
    people = [person for person in people if person.path in found]
    children, adults = [p for p in people if p.age < 10], [p for p in people if p.age >= 20]
    bands = {"0 to 9": children, "10 to 19": [p for p in people if p.age == 10]}
    bands |= {"20 to 29": [p for p in adults if p.age == 20], "adults": adults}
    for name, band in bands.items():
        yield row(f"FairFace, {name}", [found[person.path] for person in band])
    for name, band in ("0 to 9", children), ("adults", adults):
        for group in sorted({person.group for person in band}):
            yield row(f"{name}: {group}", [found[p.path] for p in band if p.group == group])
    random = np.random.default_rng(1)
    changes = {
        "in grey": sets.in_one_colour,
        "masked": lambda face: sets.masked(face, random),
        "eyes only": lambda face: sets.eyes_only(face, random),
    }
    for how, change in changes.items():
        for name, band in ("0 to 9", children), ("adults", adults[::4]):
            changed = doubts([person.path for person in band], options.cache, change)
            yield row(f"{name}, {how}", changed.values())


def other_rows(options):
    photos = {"London": sorted(options.london.glob("subjects/*/*.jpg"))}
    photos["CelebA"] = sorted(options.celeba.rglob("*.jpg"))[:3000]
    for name, paths in photos.items():
        yield row(name, doubts(paths, options.cache).values())
        yield row(f"{name}, in grey", doubts(paths, options.cache, sets.in_one_colour).values())
    if options.exact_ages:
        found = doubts(sorted(options.exact_ages.glob("[0-9]*_*")), options.cache)
        for name, ages in _EXACT_AGES.items():
            own = [found[path] for path in found if int(path.name.split("_")[0]) in ages]
            yield row(f"Exact ages, {name}", own)
    for folder in options.others:
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        found = doubts(paths, options.cache)
        yield row(folder.name, found.values())
        kept = sum(look == "adult" for look in found.values())
        yield f"{folder.name}: photos kept", f"{kept} of {len(paths):,}", *[""] * 4


def main():
    parser = sets.parser(__doc__, "fairface_train", "fairface", "london", "celeba")
    parser.add_argument("--exact-ages", type=Path, help="photos named AGE_..., as UTKFace's are")
    parser.add_argument("--others", type=Path, nargs="*", default=(), help="such as of statues")
    options = parser.parse_args()
    table(("Set", *_HEADER), fairface_rows(options))
    table(("Set", *_HEADER), other_rows(options))


if __name__ == "__main__":
    main()
