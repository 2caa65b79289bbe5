-- For a source that came from an export's manifest: the face's id there, which stays the same from
-- one colleague to the next, and whether a person had seen it.
ALTER TABLE sources ADD COLUMN manifest_id TEXT;
ALTER TABLE sources ADD COLUMN reviewed INTEGER;
CREATE INDEX sources_by_manifest_id ON sources (manifest_id) WHERE manifest_id NOTNULL;
