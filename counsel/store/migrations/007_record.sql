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

ALTER TABLE sessions ADD COLUMN title_rank INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;
-- Every folder that a command entered and file that it named, one a line, for later exclusions.
ALTER TABLE terminal_commands ADD COLUMN places TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN tier TEXT NOT NULL DEFAULT '';

-- Checkouts that were seen to belong to another, so that excluding it covers them once they are
-- deleted. They may be private, so each is known by the hash of its path.
CREATE TABLE checkouts (
    key INTEGER NOT NULL,
    main TEXT NOT NULL,
    PRIMARY KEY (key, main)
) WITHOUT ROWID;

-- Sessions that met an excluded folder, by the hash of their id, and when; 0 if they ran in one.
CREATE TABLE withheld (session INTEGER PRIMARY KEY, since INTEGER NOT NULL);

-- The ids of events that an exclusion took out of the store, so that nothing goes on quoting them.
CREATE TABLE set_aside (event INTEGER PRIMARY KEY);

INSERT INTO facts SELECT 'repair_due', '1' WHERE EXISTS (SELECT 1 FROM events);
