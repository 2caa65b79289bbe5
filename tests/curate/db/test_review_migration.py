import sqlite3
from contextlib import closing
from importlib.resources import files

FORMAT_2 = """
INSERT INTO tasks VALUES
    ('grid', 'own', 'old', 'grid', 'done'), ('dispute', 'own', 'old', 'face', 'done'),
    ('first', 'own', 'male', 'face', 'open');
INSERT INTO tiles (task_key, position, image_id, drawn)
VALUES ('grid', 0, 7, 0), ('dispute', 0, 7, 0), ('first', 0, 7, 0);
INSERT INTO edits VALUES
    ('grid', 0, 1, 'ann', 'yes', 1, '1'), ('grid', 0, 2, 'bob', 'no', 1, '2'),
    ('grid', 0, 1, 'bob', 'no', NULL, '3'), ('dispute', 0, 3, 'cy', 'no', 1, '4');
REPLACE INTO answers SELECT task_key, 0, annotator, answer = 'yes', seconds, made_at FROM edits;
"""


def test_earlier_disputes_and_edits_are_told_from_first_answers():
    folder = files("curate.db") / "migrations"
    with closing(sqlite3.connect(":memory:")) as db:
        db.create_function("subject_key", 1, str)
        for name in "0001_initial", "0002_finders_decisions_and_runs":
            db.executescript((folder / f"{name}.sql").read_text("utf-8"))
        db.executescript(FORMAT_2 + (folder / "0003_review.sql").read_text("utf-8"))
        tasks = db.execute("SELECT screen_key, topic, answers_given, second_opinion FROM tasks")
        assert list(tasks) == [
            ("grid", "old", 2, 0),
            ("dispute", "old", 1, 1),
            ("first", "male", 0, 0),
        ]
        assert list(db.execute("SELECT made_at FROM edits WHERE NOT independent")) == [("3",)]
