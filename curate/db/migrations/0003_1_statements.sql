-- `format_2.py` then moves the rows of format 2 into these tables, and drops the old ones.

DROP VIEW records;
DROP TRIGGER source_added;
DROP TRIGGER source_deleted;
DROP TRIGGER source_changed;
ALTER TABLE sources RENAME TO sources_2;
ALTER TABLE corrections RENAME TO corrections_2;

-- One content that was seen at one path or URL. A file that is saved again, moved or replaced
-- gives a new sighting, and the old one is `left`.
CREATE TABLE sightings (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,       -- a hash of `source`: the record's id
    source TEXT NOT NULL,
    crawled INTEGER NOT NULL,
    state TEXT NOT NULL,    -- 'here', 'left', or 'expected' if only a table has named it so far
    successor INTEGER,      -- the sighting that made it `left`
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    refusal TEXT,           -- why it gave no image
    refusal_kind TEXT,      -- 'rejected', 'failed', or 'passing' for a failure worth a retry
    refusal_cause TEXT,
    stamp TEXT,             -- a file's size and times, to notice a change
    added_at TEXT NOT NULL,
    -- The rest is derived by `judge`.
    record INTEGER,         -- the sighting for which its statements count
    removed INTEGER NOT NULL DEFAULT 0,
    status TEXT,
    reason TEXT,
    duplicate_of TEXT,
    doubt TEXT,             -- the age that a table gives it, if that is not an adult's
    subject_key TEXT,
    provider TEXT,
    query TEXT,
    title TEXT,
    creator TEXT,
    licence TEXT,
    licence_url TEXT,
    landing_page TEXT,
    subject TEXT,
    split TEXT,
    manifest_id TEXT,
    reviewed INTEGER
);
CREATE INDEX sightings_by_id ON sightings (id);
CREATE INDEX sightings_by_source ON sightings (source);
CREATE INDEX sightings_by_image ON sightings (image_id, state);
CREATE INDEX sightings_by_subject ON sightings (subject_key, doubt) WHERE subject_key NOTNULL;
CREATE INDEX sightings_by_manifest_id ON sightings (manifest_id) WHERE manifest_id NOTNULL;

-- `curate/common/statements.py` explains the columns. Rows are only added, undone or erased.
CREATE TABLE statements (
    topic TEXT NOT NULL,
    value,
    attribute TEXT NOT NULL,
    origin TEXT NOT NULL,
    voice TEXT NOT NULL,
    channel TEXT NOT NULL,
    detail TEXT,
    drawn INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    subject TEXT,
    sighting INTEGER REFERENCES sightings ON DELETE CASCADE,
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    step_id INTEGER,
    id INTEGER PRIMARY KEY
);
CREATE INDEX statements_by_sighting ON statements (sighting) WHERE sighting NOTNULL;
CREATE INDEX statements_by_image ON statements (image_id) WHERE image_id NOTNULL;
CREATE INDEX statements_by_step ON statements (step_id) WHERE step_id NOTNULL;
CREATE INDEX statements_of_subjects ON statements (subject)
WHERE sighting IS NULL AND image_id IS NULL;

-- What `rejection` says in words, as a `Cause`.
ALTER TABLE images ADD COLUMN cause TEXT;
-- Whether all that came of a minor's picture has been deleted, in the gallery and models too.
ALTER TABLE images ADD COLUMN purged INTEGER NOT NULL DEFAULT 0;
CREATE INDEX images_by_cause ON images (cause, purged) WHERE cause NOTNULL;

CREATE VIEW sources AS SELECT * FROM sightings WHERE state = 'here' AND NOT removed;

CREATE VIEW records AS
SELECT sources.*, kept_id, coalesce(refusal_cause, cause) AS cause
FROM sources LEFT JOIN images ON images.id = image_id;

CREATE VIEW corrections AS
SELECT image_id, attribute, step_id, nullif(value, -1) AS value, seen FROM statements
WHERE topic = 'label' AND image_id NOTNULL;

-- Each attribute run, and the matcher. What one learnt from is in its file, and travels with it.
CREATE TABLE models (
    kind TEXT,              -- 'attributes' or 'matcher'
    number INTEGER,         -- never given twice, so the row outlives the files
    uid TEXT,               -- NULL once its files are deleted
    current INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    summary TEXT,           -- JSON, of the current run: what `status` needs without its file
    PRIMARY KEY (kind, number)
);

-- What has left the workspace, so that an erasure can name it.
CREATE TABLE exports (
    path TEXT NOT NULL,
    kind TEXT NOT NULL,     -- 'faces' or 'model'
    uid TEXT,               -- the model's
    faces BLOB NOT NULL     -- the first 8 bytes of each photo's SHA-256
);

-- What an erasure told the user to delete elsewhere, under the hash of each name that it went by.
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY,
    left_behind TEXT NOT NULL   -- JSON
);
CREATE TABLE erased_names (
    hash BLOB,
    erasure_id INTEGER REFERENCES erasures,
    PRIMARY KEY (hash, erasure_id)
) WITHOUT ROWID;

CREATE TRIGGER sighting_deleted AFTER DELETE ON sightings
BEGIN INSERT INTO changes (source_row) VALUES (OLD.number); END;

CREATE TRIGGER sighting_changed AFTER UPDATE ON sightings
BEGIN INSERT INTO changes (source_row) VALUES (NEW.number); END;
