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
