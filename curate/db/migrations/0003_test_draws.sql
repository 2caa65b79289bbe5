
-- ## Test faces

-- Each held-out face's chance of having been drawn to test an attribute so far, and whether it was.
-- The answer about a drawn face weighs the inverse of its chance.
CREATE TABLE draws (
    attribute TEXT,
    image_id INTEGER REFERENCES images ON DELETE CASCADE,
    chance REAL NOT NULL,
    drawn INTEGER NOT NULL,
    PRIMARY KEY (attribute, image_id)
) WITHOUT ROWID;
CREATE INDEX draws_by_image ON draws (image_id);
