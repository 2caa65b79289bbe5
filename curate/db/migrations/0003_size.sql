
-- ## Size

-- Every `add` reads all fingerprints, and beside the landmarks each took two pages.
CREATE TABLE fingerprints (
    image_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    fingerprint BLOB NOT NULL
);
INSERT INTO fingerprints SELECT image_id, fingerprint FROM faces;
ALTER TABLE faces DROP COLUMN fingerprint;

-- An edge map now outlasts its thumbnail's row, which is replaced when it is emptied.
ALTER TABLE edge_maps RENAME TO edge_maps_2;
CREATE TABLE edge_maps (
    image_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    edges BLOB NOT NULL
);
INSERT INTO edge_maps SELECT * FROM edge_maps_2 WHERE image_id IN (SELECT image_id FROM faces);
DROP TABLE edge_maps_2;
