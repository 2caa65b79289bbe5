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
    annotation INTEGER,     -- its id on the server; 0 if it was pulled before these were stored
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
