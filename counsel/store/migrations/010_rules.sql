-- Decided: the judge's probe for each rule that it was shown, as JSON; {} where it gave none.
CREATE TABLE judged_probes (key TEXT PRIMARY KEY, probe TEXT NOT NULL) WITHOUT ROWID;
-- A line that only described a git hook could be given a `before_commit`, so those are asked again.
INSERT INTO judged_probes
    SELECT key, json_object('forbids', forbids, 'prescribes', prescribes) FROM rule_probes
    WHERE forbids != '' OR prescribes != '';
DROP TABLE rule_probes;
ALTER TABLE judged_probes RENAME TO rule_probes;

-- Derived: how each session bore on its project's setup. It holds counts and ids, and no quote.
CREATE TABLE setup_uses (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    body BLOB NOT NULL
) WITHOUT ROWID;

-- Derived: each project's last audit. It quotes the record, so it goes when any of that does.
CREATE TABLE audits (project TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TRIGGER audits_follow_events AFTER DELETE ON events BEGIN DELETE FROM audits; END;
