"""Working out who gave which answer, on screens that anyone may edit after they are submitted."""

from collections.abc import Mapping

from curate.db.answers import Edit
from labelstudio.pull import Annotation

# Stands for an annotation's id, in an edit that came with a skip.
SKIP = -1


def follow_skips(
    known: list[Edit], annotations: list[Annotation], withdrawn: Mapping[int, bool]
) -> list[Edit]:
    """The first "remove" of each face that came with a skip."""
    first = {edit.position: edit for edit in known if edit.annotation == SKIP}
    for skip in (skip for annotation in annotations for skip in annotation.skips):
        for position in skip.answers.keys() & withdrawn.keys():
            first.setdefault(position, Edit(position, SKIP, skip.author, "remove", None, skip.time))
    return [skip for skip in first.values() if not _is_unticked(skip, annotations)]


def _is_unticked(mark: Edit, annotations: list[Annotation]) -> bool:
    """Whether its maker has had the mark before them again, and has submitted the screen without.

    The queue brings a skipped screen back blank, so that a later answer alone says nothing of it.
    """
    later = sorted(
        (submission.time, submission.answers[mark.position] == "remove")
        for annotation in annotations
        for submission in annotation.submissions
        if submission.author == mark.annotator and submission.time > mark.made_at
    )
    ticks = [is_ticked for _, is_ticked in later]
    is_skipped = any(
        annotation.is_skipped and mark.position in skip.answers
        for annotation in annotations
        for skip in annotation.skips
    )
    return bool(ticks) and not ticks[-1] and (any(ticks) or not is_skipped)


def follow_edits(
    known: list[Edit], annotations: list[Annotation], withdrawn: Mapping[int, bool]
) -> list[Edit]:
    """One screen's edits, oldest first: the known ones that still stand, and those made since.

    `withdrawn` says, for each position that the screen asks about, whether its face was taken out.
    The edits of an annotation that was deleted go with it.
    """
    # Version 0.1 stored no annotation's id, and took each person's latest.
    by_time = sorted(annotations, key=lambda a: a.submissions[-1].time if a.submissions else "")
    latest = {annotation.creator: annotation.id for annotation in by_time}
    known = [e._replace(annotation=e.annotation or latest.get(e.annotator, 0)) for e in known]
    edits = []
    for annotation in annotations:
        own = [edit for edit in known if edit.annotation == annotation.id]
        edits += own + _new_edits(annotation, own, withdrawn)
    return sorted(edits, key=lambda edit: (edit.made_at, edit.annotation))


def _new_edits(
    annotation: Annotation, known: list[Edit], withdrawn: Mapping[int, bool]
) -> list[Edit]:
    """Whoever edits a screen is credited with what they changed, and the rest stays as it was."""
    standing = {edit.position: edit.answer for edit in known}
    seen_until, edits = known[-1].made_at if known else "", []
    for submission in annotation.submissions:
        if submission.time <= seen_until:
            continue
        seen_until = submission.time
        is_first = not standing and submission.author == annotation.creator
        # An edit's time includes that of the first submission, so says nothing of its speed.
        timed = submission.seconds and withdrawn and is_first
        seconds = (submission.seconds or 0) / len(withdrawn) if timed else None
        for position, is_hidden in withdrawn.items():
            answer: str = submission.answers[position]
            # Nobody can judge a face that is not shown. They can only take their mark back.
            if is_hidden and answer != "remove":
                if standing.get(position) != "remove":
                    continue
                answer = "none"
            if answer != standing.get(position):
                standing[position] = answer
                facts = submission.author, answer, seconds, seen_until, is_first
                edits.append(Edit(position, annotation.id, *facts))
    return edits
