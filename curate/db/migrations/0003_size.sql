
-- ## Size

-- Every `add` reads all fingerprints, and beside the landmarks each took two pages.
CREATE TABLE fingerprints (
    image_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    fingerprint BLOB NOT NULL
);
INSERT INTO fingerprints SELECT image_id, fingerprint FROM faces;
ALTER TABLE faces DROP COLUMN fingerprint;
