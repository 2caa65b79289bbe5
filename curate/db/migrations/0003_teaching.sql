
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

-- A confirmation changes no label, but `browse` must hear of it to update its likely errors.
CREATE TRIGGER confirmed AFTER INSERT ON statements WHEN NEW.detail = 'confirmed'
BEGIN INSERT INTO changes (image_id) SELECT kept_id FROM images WHERE id = NEW.image_id; END;

CREATE TRIGGER unconfirmed AFTER DELETE ON statements WHEN OLD.detail = 'confirmed'
BEGIN INSERT INTO changes (image_id) SELECT kept_id FROM images WHERE id = OLD.image_id; END;
