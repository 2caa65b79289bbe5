"""Looking into a workspace's database, and planting what no command would."""

import sqlite3
from contextlib import closing

from curate.common.statements import Statement
from curate.corpus.decisions import settle


def sql(workspace, query, *rows):
    """Run a query, once for each row of parameters. Returns the last result."""
    with closing(sqlite3.connect(workspace.database)) as db, db:
        db.execute("PRAGMA foreign_keys = ON")
        return [db.execute(query, row).fetchall() for row in rows or [()]][-1]


def plant(workspace, paths="*", **facts):
    """Give the records whose paths fit the pattern a credit or a query, as a crawl would."""
    rows = sql(workspace, "SELECT number FROM sources WHERE source GLOB ?", (paths,))
    workspace.db.statements.add(
        Statement(topic, value, sighting=number)
        for (number,) in rows
        for topic, value in facts.items()
    )
    relabel(workspace)


def relabel(workspace):
    """Bring the labels in step with claims or answers that were planted."""
    settle(workspace, [image for (image,) in sql(workspace, "SELECT id FROM images")])


def dump(workspace):
    with closing(sqlite3.connect(workspace.database)) as db:
        return [line for line in db.iterdump() if not line.startswith('INSERT INTO "changes"')]
