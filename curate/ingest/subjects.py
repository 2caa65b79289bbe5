"""Carrying what tables say of a subject over to that subject's photos."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from curate.common.names import loose_key, subject_key
from curate.common.statements import labels_from
from curate.ingest.entries import Entries, TableRow, added_before
from curate.recognition.consent import enrolled_subjects
from curate.tables.ages import ACCEPTED_DATES, NO_DATES, age_claims, age_from_birth
from curate.tables.label_rows import Claims, LabelTable, Row
from curate.tables.subjects import subject_in
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_UNDATED = (
    "a date of birth gives no age without the photo's date, so it neither shows a child in an old "
    "photo nor lifts an earlier doubt. Give a column `date` or `age` in the same command"
)


def apply_subjects(
    workspace: Workspace,
    entries: Entries,
    tables: Sequence[LabelTable],
    voices: Mapping[Path, str],
) -> None:
    """Call this after all the tables' rows of photos are applied, since those name the subjects."""
    if not any(table.of_subjects or any(row.born for row in table.rows) for table in tables):
        return
    subject_of, known = _subjects(workspace, entries)
    # A photo with no subject stands for itself, so that its two dates may lie in two tables.
    photos = {name: [name] for name in entries.rows if name not in subject_of}
    for name, subject in subject_of.items():
        photos.setdefault(subject_key(subject), []).append(name)
    said = _subject_rows(tables, known)
    _refuse_misnamed_children(said, known)
    undated: set[Path] = set()
    keys = set(map(subject_key, known))

    for key, table in product(photos.keys() | said.keys(), tables):
        names, of_subject = photos.get(key, []), said.get(key, [])
        of_photos = [pair for name in names for pair in entries.rows.get(name, ())]
        births = {r.born for t, r in (*of_subject, *of_photos) if r.born and t.path == table.path}
        rows = [row for part, row in of_subject if part.path == table.path]
        rows += _dated(of_subject, births)
        for row in (row for row in rows if row.is_minor is not None):
            entries.note_subject_age(key, row, has_photos=key in keys)
        for name in names if rows or births else ():
            claims = _apply(entries, name, rows, births)
            columns = (part.attributes for part, _ in of_subject if part.path == table.path)
            values = dict.fromkeys(set().union(*columns)) | claims
            allowed = {k: value for k, value in sorted(values.items()) if k in workspace.catalogue}
            # They say nothing of the photo once it turns out to be another subject's.
            whose = "" if entries.by_name[name].source.crawled or name == key else key
            labels = labels_from("table", voices[table.path], allowed, subject=whose)
            entries.by_name[name].say(labels)
            has_age = name in entries.ages or any(r.is_minor is not None for r in rows)
            if births and not has_age and table.path not in undated:
                undated.add(table.path)
                part, row = next(p for p in (*of_subject, *of_photos) if p[1].born in births)
                part.report(row.line, _UNDATED)


def _subjects(workspace: Workspace, entries: Entries) -> tuple[dict[str, str], set[str]]:
    """The subject of each source as it will be after this `add`, and all who have a photo."""
    stored = workspace.db.sightings.with_subjects()
    subjects = {
        name: subject
        for name, subject, stamp, is_record in stored
        if is_record
        # A file that has changed may be another person's photo.
        if name not in entries.by_name or entries.by_name[name].source.stamp in (None, stamp)
    }
    for name, entry in entries.by_name.items():
        # A crawled source keeps no subject, but a doubt about its row's subject holds for it.
        said = entry.source.provenance, *(row.provenance for _, row in entries.rows.get(name, ()))
        if named := [each.subject for each in said if each.subject]:
            subjects[name] = named[-1]
    others = (row["subject"] for row in stored if row["source"] not in subjects)
    return subjects, {*subjects.values(), *others, *enrolled_subjects(workspace)}


def _subject_rows(tables: Iterable[LabelTable], known: set[str]) -> dict[str, list[TableRow]]:
    """The rows that name only a subject, by `subject_key`. `known` are the photos' subjects.

    A row `1` finds `001` if no subject is called `1`, and no other is spelt so much like it.
    """
    keys, found, spellings = set(map(subject_key, known)), defaultdict(list), defaultdict(list)
    for key in keys:
        spellings[loose_key(key)].append(key)
    for table in tables:
        for part in table.of_subjects:
            is_used = False
            for row in part.rows:
                if row.name not in known and not subject_in(row.name):
                    part.report(row.line, f"{row.name!r} is no subject, so the row is left out")
                    continue
                key = subject_key(row.name)
                alike = [key] if key in keys else sorted(spellings.get(loose_key(key), [key]))
                if len(alike) > 1:
                    raise CurateError(
                        f"{part.name}, line {row.line}: {row.name!r} may be {alike[0]!r} or "
                        f"{alike[1]!r}, who both have photos. Spell the name as the photos do."
                    )
                found[key := alike[0]].append((part, row))
                is_used |= key in keys
                if key not in keys:
                    part.report(row.line, f"the subject {row.name!r} matches no images")
            hides_a_child = part.sheet and any(row.is_minor for row in part.rows)
            if not is_used and (hides_a_child or not table.rows):
                such = f"which are spelt like {min(known)!r}" if known else "and no photo has one"
                raise CurateError(
                    f"No row of {part.name} names one of the photos' subjects, {such}. Give the "
                    "photos the same names, by a `subject` column or `--by-folder subject`."
                )
    return found


def _refuse_misnamed_children(said: Mapping[str, list[TableRow]], known: set[str]) -> None:
    """A child's row `2` fits no photo, but is most likely about `s02` if that has no row."""

    def numbers(key: str) -> tuple[str, ...]:
        return tuple(re.findall(r"\d+", loose_key(key)))

    keys = {name: subject_key(name) for name in sorted(known)}
    rowless = {numbers(key): name for name, key in keys.items() if key not in said and numbers(key)}
    for key in said.keys() - keys.values():
        for table, row in said[key]:
            if row.is_minor and (like := rowless.get(numbers(key))):
                raise CurateError(
                    f"{table.name}, line {row.line}: {row.name!r} may be a child and has no photo, "
                    f"while {like!r} has photos and no row. Spell the name as the photos do or, if "
                    f"they are two people, give {like!r} a row."
                )


def _dated(rows: Iterable[TableRow], births: Collection[str]) -> Iterator[Row]:
    """The ages that these rows' dates give with a date of birth from another row."""
    for (table, row), born in product(rows, births):
        if row.born or row.dates == NO_DATES:
            continue
        try:
            if age := age_from_birth(born, row.dates):
                claims = {} if age.may_be_minor else age_claims([age])
                yield replace(row, is_minor=age.may_be_minor, claims=claims)
        except ValueError:
            table.report(
                row.line,
                f"the date {', '.join(row.dates.taken)[:80]!r} is unreadable (accepted: "
                f"{ACCEPTED_DATES}). It may make the age a child's, so the photo stays out",
            )
            yield replace(row, is_minor=True, claims={})


def _apply(entries: Entries, name: str, rows: list[Row], births: set[str]) -> Claims:
    """Note a photo's age, and give its claims. Its own rows outrank these rows of its subject."""
    entry = entries.by_name.get(name) or entries.by_name.setdefault(name, added_before(name))
    dated = list(_dated(entries.rows.get(name, ()), births))
    own = [row for _, row in entries.rows.get(name, ())]
    for row in dated:
        entries.note_age(name, row)
    claims = _agreed(rows)
    if any(row.is_minor is not None for row in own + dated):
        claims = {k: v for k, v in claims.items() if k not in ("young", "old")} | _agreed(dated)
    elif entry.source.crawled and (doubt := next((row for row in rows if row.is_minor), None)):
        entries.note_age(name, doubt)
    return {k: v for k, v in claims.items() if not any(k in row.claims for row in own)}


def _agreed(rows: Iterable[Row]) -> Claims:
    said = {claim for row in rows for claim in row.claims.items()}
    return {name: value for name, value in said if (name, not value) not in said}
