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
