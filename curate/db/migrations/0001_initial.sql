-- One row for each distinct file content. Measures are facts; the last four columns are decisions.
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL UNIQUE,
    format TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    quantisation REAL NOT NULL,
    merit REAL NOT NULL,
    measures TEXT,          -- JSON; NULL where there is no face
    cluster INTEGER,        -- shared by images that may be copies of each other
    split TEXT,             -- 'train' or 'test', fixed on first use
    rejection TEXT,
    kept_id INTEGER,        -- itself if kept, the better copy if not, NULL if rejected
    record_id TEXT          -- the source that stands for these bytes
);
CREATE INDEX images_by_cluster ON images (cluster);
CREATE INDEX images_by_kept ON images (kept_id);

CREATE TABLE faces (
    image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
    landmarks BLOB NOT NULL,    -- 68 x 2 little-endian float32
    fingerprint BLOB NOT NULL
);

-- The aligned face as a JPEG, or the whole picture where there is no face.
CREATE TABLE thumbnails (
    image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

CREATE TABLE pixel_checks (
    first_id INTEGER REFERENCES images ON DELETE CASCADE,
    second_id INTEGER REFERENCES images ON DELETE CASCADE,
    similarity REAL NOT NULL,
    PRIMARY KEY (first_id, second_id)
) WITHOUT ROWID;
CREATE INDEX pixel_checks_by_second ON pixel_checks (second_id);

-- One row for each path or URL. Without an image, `refusal` says why.
CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL UNIQUE,
    crawled INTEGER NOT NULL,
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    refusal TEXT,
    refusal_kind TEXT,      -- 'rejected', 'failed', or 'passing' for a failure worth a retry
    stamp TEXT,             -- a file's size and times, to notice a change
    provider TEXT,
    query TEXT,
    title TEXT,
    creator TEXT,
    licence TEXT,
    licence_url TEXT,
    landing_page TEXT,
    subject TEXT,
    split TEXT,             -- as a manifest gave it
    added_at TEXT NOT NULL
);
CREATE INDEX sources_by_image ON sources (image_id);

-- What a source held before its file changed or was refused, so that `forget` can still find it.
CREATE TABLE former_contents (
    source_id TEXT,
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    subject TEXT,
    PRIMARY KEY (image_id, source_id)
) WITHOUT ROWID;

CREATE VIEW records AS
SELECT sources.*, images.kept_id,
    CASE
        WHEN refusal_kind = 'rejected' OR images.rejection IS NOT NULL THEN 'rejected'
        WHEN image_id IS NULL THEN 'failed'
        WHEN kept.record_id = sources.id THEN 'kept'
        ELSE 'duplicate'
    END AS status,
    coalesce(refusal, images.rejection) AS reason,
    nullif(kept.record_id, sources.id) AS duplicate_of
FROM sources
LEFT JOIN images ON images.id = image_id
LEFT JOIN images AS kept ON kept.id = images.kept_id;

CREATE TABLE claims (
    source_id TEXT REFERENCES sources ON DELETE CASCADE,
    origin TEXT,            -- 'keyword' or 'table'
    witness TEXT,           -- the query, or a hash of the table's path
    attribute TEXT,
    value INTEGER NOT NULL,
    PRIMARY KEY (source_id, origin, witness, attribute)
) WITHOUT ROWID;

CREATE TABLE corrections (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    attribute TEXT,
    value INTEGER,
    PRIMARY KEY (image_id, attribute)
) WITHOUT ROWID;

-- Derived from claims, answers and corrections, for kept and rejected images.
CREATE TABLE labels (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    attribute TEXT,
    kept INTEGER NOT NULL,
    value INTEGER,
    origin TEXT NOT NULL,
    disputed INTEGER NOT NULL,
    drawn INTEGER NOT NULL,
    PRIMARY KEY (image_id, attribute)
) WITHOUT ROWID;
CREATE INDEX labels_by_attribute ON labels (kept, attribute, value, origin, disputed);

CREATE TABLE searches (
    id INTEGER PRIMARY KEY,
    provider TEXT NOT NULL,
    query TEXT NOT NULL,
    cursor TEXT,            -- JSON for the next page; NULL before the first and after the last
    finished INTEGER NOT NULL DEFAULT 0,
    UNIQUE (provider, query)
);

CREATE TABLE hits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    search_id INTEGER NOT NULL REFERENCES searches,
    source_id TEXT NOT NULL,
    result TEXT NOT NULL,   -- JSON
    UNIQUE (search_id, source_id)
);
CREATE INDEX hits_by_search ON hits (search_id);
CREATE INDEX hits_by_source ON hits (source_id);

-- A screen for annotators. Its key is ours, since Label Studio reuses task ids.
CREATE TABLE tasks (
    key TEXT PRIMARY KEY,
    server TEXT NOT NULL,
    attribute TEXT NOT NULL,
    form TEXT NOT NULL,
    state TEXT NOT NULL     -- 'planned', 'open', 'done' or 'gone'
);

CREATE TABLE tiles (
    task_key TEXT REFERENCES tasks ON DELETE CASCADE,
    position INTEGER,
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    drawn INTEGER NOT NULL,
    PRIMARY KEY (task_key, position)
) WITHOUT ROWID;
CREATE INDEX tiles_by_image ON tiles (image_id);

CREATE TABLE annotators (
    name TEXT PRIMARY KEY,
    weight REAL NOT NULL DEFAULT 1,
    excluded INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE answers (
    task_key TEXT,
    position INTEGER,
    annotator TEXT REFERENCES annotators,
    value INTEGER,          -- NULL for "can't tell"
    seconds REAL,
    answered_at TEXT NOT NULL,
    PRIMARY KEY (task_key, position, annotator),
    FOREIGN KEY (task_key, position) REFERENCES tiles ON DELETE CASCADE
) WITHOUT ROWID;

CREATE VIEW votes AS
SELECT image_id, attribute, annotator, value, weight, drawn, seconds, answered_at
FROM answers
JOIN tiles USING (task_key, position)
JOIN tasks ON tasks.key = task_key
JOIN annotators ON annotators.name = annotator
WHERE NOT excluded;

CREATE TABLE features (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    recipe TEXT,
    vector BLOB NOT NULL,   -- little-endian float16
    UNIQUE (image_id, recipe)
);

-- Which images the current attribute models learnt from, and what they made of each label.
CREATE TABLE predictions (
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    attribute TEXT,
    held_out INTEGER NOT NULL,
    value INTEGER NOT NULL,
    score REAL NOT NULL,    -- from a model that did not see this image
    suspect INTEGER NOT NULL,
    PRIMARY KEY (image_id, attribute)
) WITHOUT ROWID;

-- Hashes that outlive their subject. 'source', 'content', 'picture' and 'subject' are what was
-- forgotten; 'exported' are crawled pictures as they left, which matchers must refuse too;
-- 'minor' is the content, in hexadecimal, to which a table gave an age under 18.
CREATE TABLE marks (
    kind TEXT,
    hash BLOB,
    PRIMARY KEY (kind, hash)
) WITHOUT ROWID;

CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL     -- JSON
);
