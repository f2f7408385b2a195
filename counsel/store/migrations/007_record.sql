ALTER TABLE events ADD COLUMN diff TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN root TEXT NOT NULL DEFAULT '';

-- Recorded: what tells which repository a session ran in. It outlives the checkout.
CREATE TABLE clues (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (session, kind, value)
) WITHOUT ROWID;
CREATE INDEX clues_by_value ON clues (kind, value);

-- A terminal's project may be the folder above two, so its `cwd` must not decide.
UPDATE sessions SET root = project WHERE agent = 'terminal' OR cwd = '';
-- What an earlier version saw on the disk may be gone by now.
INSERT INTO clues SELECT id, 'main', project FROM sessions
    WHERE root = '' AND project NOT IN ('', cwd);
