"""How many strangers and enrolled people get a name, whatever the matcher was trained on."""

import shutil

import numpy as np
import pandas as pd

import curate
from benchmarks import disguises
from benchmarks.common import arguments, scratch, table
from benchmarks.people import lay_out, read_cfp, read_london
from curate.recognition.model import load_model
from curate.workflows.orl import orl_faces
from periocular.calibration import USUAL_RATE
from periocular.gallery import Gallery
from periocular.thresholds import Thresholds

_FLAWED_STRANGERS = 40


def halves(rows):
    first = rows.subject.isin(sorted(rows.subject.unique())[::2])
    return rows[first], rows[~first]


def enrolled_workspace(trained, gallery, folder):
    """A new workspace with the matcher of `trained`, if there is one, and this gallery."""
    shutil.rmtree(folder, ignore_errors=True)
    workspace = curate.Workspace(folder / "workspace")
    if trained:
        shutil.copytree(trained.root, workspace.root)
    return workspace, curate.enroll(workspace, lay_out(gallery, folder / "gallery"))


def with_names(workspace, rows):
    """The rows, with the name that each photo's main face gets, and whether it was searched for."""
    found = {face.source: face for face in reversed(curate.identify(workspace, rows.path))}
    faces = [found[str(path)] for path in rows.path]
    return rows.assign(
        named=[bool(face.match) for face in faces],
        right=[face.match == subject for face, subject in zip(faces, rows.subject, strict=True)],
        searched=[bool(face.candidates) for face in faces],
    )


def open_set(trained, rows, folder):
    """Each half of the people is enrolled in turn, and the others are strangers."""
    known, strangers = [], []
    for inside, outside in halves(rows), halves(rows)[::-1]:
        workspace, _ = enrolled_workspace(trained, inside[inside.role == "gallery"], folder)
        known.append(with_names(workspace, inside[inside.role == "probe"]))
        strangers.append(with_names(workspace, outside))
    named, right = pd.concat(strangers).named, pd.concat(known).groupby("condition").right.mean()
    shares = ", ".join(f"{share:.1%} ({condition})" for condition, share in right.items())
    return inside.subject.nunique(), f"{named.sum()} of {len(named):,}", named.mean(), shares


def flawed(trained, rows, folder):
    """One more person is offered for enrolment with each flaw, and strangers come with it too."""

    def spoil(part, flaws):
        paths = [
            disguises.save(
                disguises.FLAWS[flaw](*disguises.load(path)), folder / flaw / subject / path.name
            )
            for path, subject, flaw in zip(part.path, part.subject, flaws, strict=True)
        ]
        return part.assign(path=paths, condition=flaws)

    inside, outside = (part[part.role == "gallery"] for part in halves(rows))
    kinds = list(disguises.FLAWS)
    gallery = pd.concat([spoil(inside[: len(kinds)], kinds), inside[len(kinds) :]])
    workspace, enrolment = enrolled_workspace(trained, gallery, folder / "trial")
    some = outside[outside.path.map(disguises.eyes_in).notna()][:_FLAWED_STRANGERS]
    strangers = [outside.assign(condition="none"), *(spoil(some, [k] * len(some)) for k in kinds)]
    found = with_names(workspace, pd.concat(strangers))
    taken = set(gallery.condition[gallery.subject.isin(enrolment.subjects)]) | {"none"}
    table(
        ("Flaw", "Enrolled", "Strangers", "Searched for", "Named"),
        [
            (flaw, "yes" if flaw in taken else "no", len(own), own.searched.sum(), own.named.sum())
            for flaw, own in found.groupby("condition", sort=False)
        ]
        + [("All", "", len(found), found.searched.sum(), f"{found.named.mean():.1%}")],
    )


def small_labs(rows, folder):
    """With no training: five labs of ten people, each enrolled by two photos."""
    people, known, strangers = rows.subject.unique(), [], []
    labs = [people[start : start + 10] for start in range(0, min(len(people), 50), 10)]
    for lab, next_lab in zip(labs, np.roll(labs, 1, axis=0), strict=True):
        inside = rows[rows.subject.isin(lab)]
        enrolled = inside.groupby("subject").cumcount() < 2
        workspace, _ = enrolled_workspace(None, inside[enrolled], folder)
        known.append(with_names(workspace, inside[~enrolled]))
        strangers.append(with_names(workspace, rows[rows.subject.isin(next_lab)]))
    named = pd.concat(strangers).named
    everyone = rows[rows.subject.isin(np.concatenate(labs))]
    named_rightly = pd.concat(known).right.mean()
    return f"{named.sum()} of {len(named)}", named_rightly, *verified(everyone, folder)


def verified(rows, folder):
    """The shares of wrong and right pairs that `verify` passes: alone, and with a gallery."""
    workspace, _ = enrolled_workspace(None, rows, folder)
    model = load_model(workspace)
    everyone = Gallery.load(workspace.gallery_file, model.id)
    first, second = np.triu_indices(len(everyone.subjects), 1)
    scores = model.matcher.compare(everyone.templates, everyone.templates)[first, second]
    same = np.array(everyone.subjects)[first] == np.array(everyone.subjects)[second]
    for gallery in Gallery(model.id), everyone.without(set(rows.subject.unique()[10:])):
        passed = scores > Thresholds(model.matcher, model.tails, gallery).for_pair(4, USUAL_RATE)
        yield f"{passed[~same].mean():.2%}, {passed[same].mean():.1%}"


def with_three_views(london):
    """Neutral photos from the left, front and right are enrolled. The smiling ones are probes."""
    is_neutral = london.path.map(lambda path: path.stem[-2:] in ("02", "03", "04"))
    return london.assign(role=np.where(is_neutral, "gallery", "probe"))


def read_orl(folder):
    rows = [
        (disguises.save(np.asarray(face), folder / f"{subject}-{photo}.png"), f"orl{subject}")
        for subject, photo, face in orl_faces()
    ]
    return pd.DataFrame(rows, columns=["path", "subject"])


def main():
    options = arguments(__doc__, "london", "cfp")
    london, cfp = read_london(options.london), read_cfp(options.cfp)
    # For each set, the people who train and those who are tested.
    sets = {"London": halves(london), "CFP": (cfp[cfp.fold == "0"], cfp[cfp.fold == "1"])}
    galleries = {name: tested for name, (_, tested) in sets.items()}
    galleries["London, three views"] = with_three_views(galleries["London"])
    with scratch() as folder:
        trained = {"Nothing": None}
        for name, (training, _) in sets.items():
            trained[name] = curate.Workspace(folder / name)
            curate.train_matcher(trained[name], lay_out(training, folder / f"{name} photos"))
            trained[name].close()
        table(
            ("Trained on", "Gallery", "People", "Strangers named", "Share", "Enrolled named"),
            (
                (source, name, *open_set(workspace, tested, folder / "trial"))
                for source, workspace in trained.items()
                for name, tested in galleries.items()
            ),
        )
        flawed(trained["London"], sets["CFP"][1], folder / "flawed")
        labs = {"London": london, "CFP": sets["CFP"][1], "ORL": read_orl(folder / "orl")}
        table(
            ("No training", "Strangers named", "Enrolled named", "`verify` alone", "In a lab"),
            ((name, *small_labs(rows, folder / "trial")) for name, rows in labs.items()),
        )


if __name__ == "__main__":
    main()
