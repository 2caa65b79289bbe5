-- 1 for a face that a crawl picked for its looks, and that so says nothing of faces in general.
ALTER TABLE hits ADD COLUMN screened INTEGER NOT NULL DEFAULT 0;

-- The pictures that a crawl looked at for an attribute, and did not keep.
CREATE TABLE passed_over (
    source_id TEXT,
    attribute TEXT,         -- '' if it has no usable face, whatever the attribute
    PRIMARY KEY (source_id, attribute)
) WITHOUT ROWID;

-- Format 1 stored results without their tags, which are now screened for words about children.
-- Each search starts from its first page again. Pictures that the corpus holds are not fetched.
UPDATE searches SET cursor = NULL, finished = 0;
