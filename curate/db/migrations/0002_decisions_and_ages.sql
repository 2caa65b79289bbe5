-- The finder that measured the image. `remeasure` changes it one image at a time.
ALTER TABLE images ADD COLUMN finder TEXT NOT NULL DEFAULT 'dlib';
INSERT INTO notes VALUES ('finder', '"dlib"');

-- These were cut at other landmarks than `describe` uses. They are a cache, and fill again.
DELETE FROM features;

-- The latest word on whether a path or URL shows an adult. It may precede the source itself.
CREATE TABLE ages (
    source_id TEXT PRIMARY KEY,
    subject TEXT,           -- as subject_key() spells it
    objection TEXT          -- why it may show a minor; NULL for an adult
) WITHOUT ROWID;
CREATE INDEX ages_by_subject ON ages (subject) WHERE objection NOTNULL;
INSERT INTO ages SELECT id, subject_key(subject), refusal FROM sources
WHERE refusal LIKE 'minor: its table%';
-- Format 1 did not store an adult's age, but made claims on both `young` and `old` of it.
INSERT OR IGNORE INTO ages SELECT id, subject_key(subject), NULL FROM sources
WHERE subject_key(subject) IN (SELECT subject FROM ages) AND 2 = (
    SELECT count(DISTINCT attribute) FROM claims
    WHERE source_id = id AND origin = 'table' AND attribute IN ('young', 'old')
);

-- Where each label table lay, to know it again after its folder has moved.
CREATE TABLE label_tables (
    witness TEXT PRIMARY KEY,
    path TEXT NOT NULL
) WITHOUT ROWID;

-- A tile that was taken off its screen. Later submissions say nothing of its face.
ALTER TABLE tiles ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;

-- An annotator's "remove". It keeps the face out until the researcher erases or restores it.
CREATE TABLE removal_marks (
    task_key TEXT,
    position INTEGER,
    annotator TEXT REFERENCES annotators,
    marked_at TEXT NOT NULL,
    restored INTEGER NOT NULL DEFAULT 0,    -- the step that restored the face
    PRIMARY KEY (task_key, position, annotator),
    FOREIGN KEY (task_key, position) REFERENCES tiles ON DELETE CASCADE
) WITHOUT ROWID;

-- Each thing that the user decided. `summary` names no file or person, so outlives `forget`.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    command TEXT NOT NULL,
    summary TEXT NOT NULL,
    made_at TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);

-- Decisions and corrections are only ever added, and the latest counts. So to undo a step, in any
-- order, is to delete its rows.
CREATE TABLE decisions (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    step_id INTEGER,
    decision TEXT NOT NULL, -- 'keep', 'exclude', or 'apart' for a duplicate that is kept too
    PRIMARY KEY (image_id, step_id)
) WITHOUT ROWID;
CREATE INDEX decisions_by_step ON decisions (step_id);

ALTER TABLE corrections RENAME TO corrections_1;
CREATE TABLE corrections (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    attribute TEXT,
    step_id INTEGER,        -- 0 for those that are older than the steps
    value INTEGER,
    seen INTEGER NOT NULL,  -- 0 if it came from a table, so that nobody need have seen the face
    PRIMARY KEY (image_id, attribute, step_id)
) WITHOUT ROWID;
CREATE INDEX corrections_by_step ON corrections (step_id);
INSERT INTO corrections SELECT image_id, attribute, 0, value, 1 FROM corrections_1;
DROP TABLE corrections_1;

-- What a witness said of a source before an `add` changed it.
CREATE TABLE replaced_claims (
    source_id TEXT,
    origin TEXT,
    witness TEXT,
    step_id INTEGER,
    claims TEXT NOT NULL,   -- JSON
    PRIMARY KEY (source_id, origin, witness, step_id)
) WITHOUT ROWID;
CREATE INDEX replaced_claims_by_step ON replaced_claims (step_id);

-- The sources that `remove` took out, with their claims, so that `undo` can put them back.
CREATE TABLE removed_sources (
    step_id INTEGER,
    source_id TEXT,
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    row TEXT NOT NULL,      -- JSON
    claims TEXT NOT NULL,   -- JSON
    PRIMARY KEY (step_id, source_id)
);
CREATE INDEX removed_sources_by_image ON removed_sources (image_id);
