"""How the matching commands print their results."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from curate.cli.text import left_out, say, some_lines, table
from curate.common.formatting import count, percent, points

if TYPE_CHECKING:
    from curate.evaluation.evaluate import Evaluation
    from curate.recognition.enroll import Enrolment, Roster
    from curate.recognition.identify import Identification, Verification
    from curate.recognition.train import MatcherTraining


def training(result: MatcherTraining) -> None:
    say(
        f"Trained {result.method} on {count(result.photos, 'photo')} of "
        f"{count(result.subjects, 'subject')}, with {count(len(result.attributes), 'attribute')}."
    )
    if result.recognised is not None:
        advice = " Train on more subjects to raise that." * (result.recognised < 0.8)
        say(f"Of held-out subjects' own pairs, {result.recognised:.0%} pass `verify`.{advice}")
    elif result.calibrated:
        say("It takes 20 subjects to learn from, so this scores as it would with no training.")
    _caveats(result)


def enrolment(result: Enrolment) -> None:
    subjects = count(len(result.subjects), "subject")
    say(f"Enrolled {count(result.enrolled, 'photo')}. The gallery holds {subjects}.")
    if result.earlier:
        say(
            f"The gallery keeps {count(sum(result.earlier.values()), 'earlier photo')} of "
            f"{_some(list(result.earlier))} that this folder lacks. If one was wrong, run "
            "`curate gallery remove SUBJECT` and enrol again."
        )
    _caveats(result)


def roster(result: Roster) -> None:
    table(("Subject", "Photos"), result.subjects.items())
    say(f"{count(len(result.subjects), 'subject')}, for the matcher {result.model}.")
    outdated_notice(result.outdated)


def outdated_notice(subjects: list[str]) -> None:
    if subjects:
        say(
            f"Warning: {count(len(subjects), 'subject')} ({_some(subjects)}) cannot be found until "
            "you run `curate enroll DIR` again: another matcher made their templates.",
            sys.stderr,
        )


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")


def identifications(result: list[Identification]) -> None:
    faces = Counter(entry.source for entry in result)
    for entry in result:
        place = f", face at {entry.box}" if faces[entry.source] > 1 else ""
        say(f"{entry.source}{place}: {entry.match or entry.reason}")
        if entry.also_passed:
            say(f"  Caution: the threshold is also passed by {_some(entry.also_passed)}.")
        if entry.frames > 1:
            say(f"  Only the first of {entry.frames:,} frames was read.")
        if entry.candidates:
            limit = "" if entry.threshold is None else f" (threshold {entry.threshold:.3f})"
            say(f"  {', '.join(f'{c.subject} {c.score:.3f}' for c in entry.candidates)}{limit}")
        if entry.stranger_chance is not None:
            say(f"  {_meaning(entry.stranger_chance, 'strangers')}")
        left_out(entry.skipped)


def verification(result: Verification) -> None:
    if result.threshold is None or result.stranger_chance is None:
        say(f"Score {result.score:.3f}. {_uncalibrated()}")
    else:
        say(
            f"{'Match' if result.match else 'No match'}: score {result.score:.3f}, threshold "
            f"{result.threshold:.3f} for a false match rate of {100 * result.false_match_rate:g}%."
        )
        say(_meaning(result.stranger_chance, "pairs of different people"))


def _meaning(chance: float, who: str) -> str:
    """The chance is an extrapolation, so it is given to one digit, and only so far."""
    if chance > 0.2:
        return f"Many {who} score as high."
    if chance < 1e-5:
        return f"Under 1 in 100,000 {who} would score as high."
    return f"About 1 in {float(f'{1 / chance:.0e}'):,.0f} {who} would score as high."


def _uncalibrated() -> str:
    from periocular.matchers.cross_fitting import FEWEST_SUBJECTS

    return (
        f"To name a match, run `curate train-matcher` on {FEWEST_SUBJECTS} or more subjects, "
        "with photos like these."
    )


def method_table(result: Evaluation) -> None:
    table(
        ("Method", "Condition", "Rank-1", "95% interval", "EER", "Probes", "Gallery"),
        (
            (method, name, *map(percent, (f.rank1, f.rank1_interval, f.eer)), f.probes, f.gallery)
            for method, own in result.methods.items()
            for name, f in own.conditions.items()
        ),
    )


def evaluation(result: Evaluation) -> None:
    method_table(result)
    for caution in result.cautions:
        say(f"Caution: {caution}")
    _doubts(result)
    _error_rates(result)
    _differences(result)
    _groups(result)
    for method, own in result.methods.items():
        if len(own.by_gallery) > 1:
            say()
            say(f"Rank-1 of {method}, by gallery (rows) and probe (columns)")
            cells = (
                (g, *(percent(c["rank1"]) for c in row.values()))
                for g, row in own.by_gallery.items()
            )
            table(("", *own.conditions), cells)
    say()
    extent = f"{count(result.photos, 'photo')} in {count(result.folds, 'fold')}"
    say(f"{extent}, with {result.attributes_used} attributes.")
    for name, width in result.settings["embedding_values"].items():
        say(f"  {name}: embeddings of {count(width, 'value')}")
    for cause, number in result.failures.items():
        say(f"  {number:,} {cause}")
    for cause, number in result.flaws.items():
        say(f"  {number:,} {cause}: scored here, but `enroll` and `identify` would refuse")
    if result.withdrawn:
        say(f"{count(result.withdrawn, 'row')} left out: forgotten earlier.")
    if result.reproduced:
        say("The figures are those of the earlier run.")
    say(f"Tables, plots, scores and settings: {result.folder}")
    say(f"The worst errors, photo by photo: {Path(result.folder, 'errors.html')}")


def _error_rates(result: Evaluation) -> None:
    first = next(iter(result.conditions.values()))
    header = [f"FNMR at FMR {100 * float(rate):g}%" for rate in first.fnmr]
    header += [f"FNIR at FPIR {100 * float(rate):g}%" for rate in first.fnir]
    rows, has_gaps = [], False
    for method, own in result.methods.items():
        for name, f in own.conditions.items():
            rates = *f.fnmr.values(), *f.fnir.values(), f.failure_to_acquire, f.failure_to_enrol
            rows.append((method, name, *map(percent, rates), f.d_prime, own.scatter_ratio))
            has_gaps |= None in rates
    say()
    table(("Method", "Condition", *header, "FTA", "FTE", "d'", "Scatter"), rows)
    say("FTA and FTE are the failures to acquire a probe, and to enrol a subject.")
    if has_gaps:
        say("A rate is left out where a fold has too few probes or pairs for it: 1% takes 100.")


def _differences(result: Evaluation) -> None:
    """Only those from the first method, since all pairs of many methods would fill the screen."""
    first = next(iter(result.methods))
    if own := [d for d in result.differences if d.method == first]:
        say()
        say(f"{first} less each other method, in points, with 95% intervals by subject")
        rows = []
        for d in own:
            gaps = points(d.rank1, d.rank1_interval), points(d.eer, d.eer_interval)
            rows.append((d.against, d.condition, *gaps))
        table(("Against", "Condition", "Rank-1", "EER"), rows)


def _groups(result: Evaluation) -> None:
    header = "Method", "Group", "Subjects", "Probes", "Rank-1", "95% interval", "FNMR", "FMR", "FTA"
    for column in dict.fromkeys(group.column for group in result.groups):
        say()
        say(f"By {column}. FNMR and FMR are at the threshold for an overall FMR of 1%")
        rows = []
        for g in (group for group in result.groups if group.column == column):
            rates = g.rank1, g.rank1_interval, g.fnmr, g.fmr, g.failure_to_acquire
            rows.append((g.method, g.group, g.subjects, g.probes, *map(percent, rates)))
        table(header, rows)


def _doubts(result: Evaluation | MatcherTraining | Enrolment) -> None:
    if result.same_person:
        say("These subjects look like one person:")
        some_lines([" and ".join(pair.subjects) for pair in result.same_person])
    if result.misfiled:
        say("These photos look misfiled:")
        some_lines(
            [
                f"{photo.source}: not like {photo.subject}"
                + f", but like {photo.resembles}" * bool(photo.resembles)
                for photo in result.misfiled
            ]
        )


def _caveats(result: MatcherTraining | Enrolment) -> None:
    left_out(result.skipped)
    if result.passed_over:
        say("These also show a much smaller face. If that is the subject's, crop the photo to it:")
        some_lines(result.passed_over)
    _doubts(result)
    if not result.calibrated:
        say(f"This matcher only ranks candidates. {_uncalibrated()}")
    outdated_notice(result.outdated)
