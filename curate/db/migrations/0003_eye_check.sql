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
