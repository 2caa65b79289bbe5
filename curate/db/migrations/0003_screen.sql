-- What the screen made of the face: a `Look`. It is NULL for one that an earlier release let in.
ALTER TABLE images ADD COLUMN look TEXT;
-- Orders the faces that the screen doubts, and no others. It is no age.
ALTER TABLE images ADD COLUMN maturity REAL;
