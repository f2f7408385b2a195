-- Recorded: how much of a plan's limit a vendor said was used. It belongs to no one session.
CREATE TABLE limit_readings (
    agent TEXT NOT NULL,
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    minutes INTEGER NOT NULL,
    at INTEGER NOT NULL,
    used REAL NOT NULL,
    resets INTEGER NOT NULL,
    PRIMARY KEY (user, at, agent, name, minutes)
) WITHOUT ROWID;

ALTER TABLE events ADD COLUMN subagent TEXT NOT NULL DEFAULT '';

CREATE INDEX api_errors ON events (at) WHERE kind = 'api_error';
CREATE INDEX edits_by_path ON events (path) WHERE action = 'write' AND path != '';
CREATE INDEX git_calls ON events (at) WHERE tool = 'Bash' AND instr(text, 'git ');

-- The tallies have gained a facet.
DELETE FROM facts WHERE name = 'derived:tallies:basis';
