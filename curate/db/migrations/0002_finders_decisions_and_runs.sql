-- ## Finders, ages and decisions

-- The finder that measured the image. `remeasure` changes it one image at a time.
ALTER TABLE images ADD COLUMN finder TEXT NOT NULL DEFAULT 'dlib';
INSERT INTO notes VALUES ('finder', '"dlib"');

-- These were cut at other landmarks than `describe` uses. They are a cache, and fill again.
DELETE FROM features;

-- Format 1 took a table's missing value for a person. Na and Nan are names, and so is a folder's.
UPDATE sources SET subject = NULL
WHERE lower(subject) IN (
    'na', 'n/a', 'n.a.', '#n/a', '<na>', 'nan', 'null', 'none', 'unknown', 'missing', '?', '-', '.', '-1'
) AND subject NOT IN ('Na', 'Nan') AND NOT instr(source, '/' || subject || '/');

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

-- The folders that are each one subject's. They outlive a withdrawal, so hold only hashes.
CREATE TABLE subject_folders (
    folder BLOB PRIMARY KEY,    -- of its path
    name BLOB NOT NULL,         -- of its name
    withdrawn BLOB,             -- of the name under which its subject was forgotten
    step_id INTEGER NOT NULL
) WITHOUT ROWID;

-- ## Duplicates

-- The earlier check gave other numbers, and did not look at the eyes. Pairs are checked on demand.
DELETE FROM pixel_checks;
ALTER TABLE pixel_checks ADD COLUMN same_eyes INTEGER NOT NULL DEFAULT 1;

-- When the job that first brought the image began. Of two equally good copies the earlier is kept,
-- and what is kept already counts as the earliest.
ALTER TABLE images ADD COLUMN arrival REAL;
UPDATE images SET arrival = kept_id IS NOT id;

-- Where the whole picture has edges, to tell a watermarked copy from its original.
CREATE TABLE edge_maps (
    image_id INTEGER PRIMARY KEY REFERENCES thumbnails ON DELETE CASCADE,
    edges BLOB NOT NULL
);

-- Of a face whose pixels were deleted, to know a close-up of its eyes. Of a forgotten face, the same
-- hash is a mark of the kind 'eyes'.
CREATE TABLE eye_hashes (
    image_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    hash BLOB NOT NULL
);

-- ## Review

-- A tile that was taken off its screen. Later submissions say nothing of its face.
ALTER TABLE tiles ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;
-- Whether a withdrawn tile is known to be gone from its server. Until then, each pull tries again.
ALTER TABLE tiles ADD COLUMN cleared INTEGER NOT NULL DEFAULT 0;
-- A tile that shows what a yes looks like. Nobody is asked about it.
ALTER TABLE tiles ADD COLUMN example INTEGER NOT NULL DEFAULT 0;

-- Each answer that a submission gave or changed. Label Studio lets anyone edit an annotation and
-- keeps only the result, so this is how we know who said what. `answers` and `removal_marks` hold
-- each annotator's latest.
CREATE TABLE edits (
    task_key TEXT,
    position INTEGER,
    annotation INTEGER,     -- its id on the server; 0 if format 1 pulled it, and -1 for a skip
    annotator TEXT REFERENCES annotators,
    answer TEXT NOT NULL,   -- 'yes', 'no', 'unsure', 'remove', or 'none' for a removal taken back
    seconds REAL,
    made_at TEXT,
    PRIMARY KEY (task_key, position, annotation, annotator, made_at),
    FOREIGN KEY (task_key, position) REFERENCES tiles ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO edits
SELECT task_key, position, 0, annotator,
    CASE value WHEN 1 THEN 'yes' WHEN 0 THEN 'no' ELSE 'unsure' END, seconds, answered_at
FROM answers;

-- ## Crawling

-- 1 for a face that a crawl picked for its looks, and that so says nothing of faces in general.
ALTER TABLE hits ADD COLUMN screened INTEGER NOT NULL DEFAULT 0;

-- The pictures that a crawl looked at for an attribute, and did not keep.
CREATE TABLE passed_over (
    source_id TEXT,
    attribute TEXT,         -- '' if it has no usable face, whatever the attribute
    PRIMARY KEY (source_id, attribute)
) WITHOUT ROWID;

-- Format 1 stored results without their tags, which are now screened for words about children.
-- Each search starts from its first page again. Pictures that the corpus holds are not fetched.
UPDATE searches SET cursor = NULL, finished = 0;

-- ## Attribute runs

-- The `predictions` of every kept run, so that an earlier run can be used again and an unchanged
-- attribute need not be fitted again. `part` names one attribute's training or held-out labels.
CREATE TABLE run_predictions (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    part TEXT,
    value INTEGER NOT NULL,
    score REAL NOT NULL,
    suspect INTEGER NOT NULL,
    PRIMARY KEY (image_id, part)
) WITHOUT ROWID;

-- ## Manifests

-- For a source that came from an export's manifest: the face's id there, which stays the same from
-- one colleague to the next, and whether a person had seen it.
ALTER TABLE sources ADD COLUMN manifest_id TEXT;
ALTER TABLE sources ADD COLUMN reviewed INTEGER;
CREATE INDEX sources_by_manifest_id ON sources (manifest_id) WHERE manifest_id NOTNULL;

-- Each label that was made here and exported, with the random stamp of the first export to hold it.
CREATE TABLE label_stamps (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    attribute TEXT,
    stamp TEXT,
    value INTEGER,
    origin TEXT NOT NULL,
    withdrawn INTEGER NOT NULL,
    PRIMARY KEY (image_id, attribute, stamp)
) WITHOUT ROWID;

-- ## Changes, for `browse`. The triggers come last, after every table that they watch

-- The latest changes, by which `browse` keeps its columns in step with every other writer.
-- An entry is only the number of an image or the rowid of a source, and says nothing of a picture.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    image_id INTEGER,
    source_row INTEGER
);

-- A reader that falls further behind than this reads the whole corpus again.
CREATE TRIGGER changes_pruned AFTER INSERT ON changes WHEN NEW.id % 1000 = 0
BEGIN DELETE FROM changes WHERE id <= NEW.id - 50000; END;

CREATE TRIGGER source_added AFTER INSERT ON sources
BEGIN INSERT INTO changes (source_row) VALUES (NEW.rowid); END;

CREATE TRIGGER source_deleted AFTER DELETE ON sources
BEGIN INSERT INTO changes (source_row) VALUES (OLD.rowid); END;

CREATE TRIGGER source_changed AFTER UPDATE ON sources
WHEN (OLD.source, OLD.image_id, OLD.refusal, OLD.query, OLD.title, OLD.split)
    IS NOT (NEW.source, NEW.image_id, NEW.refusal, NEW.query, NEW.title, NEW.split)
BEGIN INSERT INTO changes (source_row) VALUES (NEW.rowid); END;

CREATE TRIGGER image_changed AFTER UPDATE OF measures, split, rejection, kept_id, record_id ON images
BEGIN INSERT INTO changes (image_id) VALUES (NEW.id); END;

CREATE TRIGGER label_added AFTER INSERT ON labels
BEGIN INSERT INTO changes (image_id) VALUES (NEW.image_id); END;

CREATE TRIGGER label_changed AFTER UPDATE ON labels
BEGIN INSERT INTO changes (image_id) VALUES (NEW.image_id); END;

CREATE TRIGGER label_deleted AFTER DELETE ON labels
BEGIN INSERT INTO changes (image_id) VALUES (OLD.image_id); END;

CREATE TRIGGER suspect_added AFTER INSERT ON predictions WHEN NEW.suspect
BEGIN INSERT INTO changes (image_id) VALUES (NEW.image_id); END;

CREATE TRIGGER suspect_deleted AFTER DELETE ON predictions WHEN OLD.suspect
BEGIN INSERT INTO changes (image_id) VALUES (OLD.image_id); END;
