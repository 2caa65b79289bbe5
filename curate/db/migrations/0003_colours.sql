
-- ## Colours

-- Images that were measured before colour profiles were applied, and that have one.
CREATE TABLE outdated_images (image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE);
