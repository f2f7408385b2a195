-- Decided: how each judge closed each lead, which is known by a hash. `at` is its last event then.
CREATE TABLE closings (
    lead INTEGER NOT NULL,
    judge TEXT NOT NULL,
    sessions INTEGER NOT NULL,
    at INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (lead, judge)
) WITHOUT ROWID;
INSERT INTO closings SELECT lead, '', 0, 0, 'The judge found that advice would not help.'
    FROM considered WHERE is_vetoed;
DROP TABLE considered;

-- Derived: what recurs in each project and has no remedy. It quotes the record.
CREATE TABLE open_leads (project TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TRIGGER open_leads_follow_events AFTER DELETE ON events BEGIN DELETE FROM open_leads; END;
DELETE FROM facts WHERE name GLOB 'derived:leads:*' OR name GLOB 'derived:review:*'
    OR name GLOB 'derived:diagnosed:*';

-- The owner of an older store was promised that the judge reads only the setup.
INSERT INTO facts SELECT 'judge_files', 'unasked' FROM pragma_user_version WHERE user_version < 13;
