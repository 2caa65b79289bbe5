-- ## Screens that ask several attributes, and who owes an answer

-- A screen is one task in Label Studio. It has a row here for each attribute that it asks about.
ALTER TABLE tasks ADD COLUMN screen_key TEXT;
-- The attributes of the screen's project, in their order, joined by '+'.
ALTER TABLE tasks ADD COLUMN topic TEXT;
-- How many people are to answer it, and how many have.
ALTER TABLE tasks ADD COLUMN answers_wanted INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tasks ADD COLUMN answers_given INTEGER NOT NULL DEFAULT 0;
-- Its face is in dispute or in doubt, and goes to someone who has not answered about it.
ALTER TABLE tasks ADD COLUMN second_opinion INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET screen_key = key, topic = attribute;
CREATE INDEX tasks_by_screen ON tasks (screen_key);

UPDATE tasks SET answers_given = (SELECT count(DISTINCT annotator) FROM answers WHERE task_key = key);
-- Earlier formats asked about an answered face again only if it was in dispute.
UPDATE tasks AS later SET second_opinion = 1 WHERE form = 'face' AND EXISTS (
    SELECT 1 FROM tiles AS own
    JOIN tiles ON tiles.image_id = own.image_id
    JOIN tasks ON tasks.key = tiles.task_key
    JOIN answers ON answers.task_key = tiles.task_key AND answers.position = tiles.position
    WHERE own.task_key = later.key AND tasks.attribute = later.attribute AND tasks.rowid < later.rowid
);

-- A withdrawn tile whose server still shows its "remove", so that the mark can be taken back.
ALTER TABLE tiles ADD COLUMN shows_mark INTEGER NOT NULL DEFAULT 0;
UPDATE tiles SET shows_mark = 1
WHERE cleared AND (task_key, position) IN (SELECT task_key, position FROM removal_marks);

-- An answer that a person gave on a blank screen, and not by editing one.
ALTER TABLE edits ADD COLUMN independent INTEGER NOT NULL DEFAULT 0;
UPDATE edits SET independent = 1 WHERE annotation = 0 OR annotation > 0 AND made_at = (
    SELECT min(made_at) FROM edits AS other
    WHERE other.task_key = edits.task_key AND other.annotation = edits.annotation
);
