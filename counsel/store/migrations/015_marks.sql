-- Decided: the judge's mark on some lines of a setup file, as JSON. `lines` is their digest.
CREATE TABLE rule_marks (
    project TEXT NOT NULL,
    file TEXT NOT NULL,
    lines INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (project, file, lines)
) WITHOUT ROWID;

-- Decided: when the judge last audited a project, and the digests of the lines that it has seen.
CREATE TABLE audited (project TEXT PRIMARY KEY, at INTEGER NOT NULL, lines TEXT NOT NULL);

DELETE FROM audits;
DELETE FROM derived WHERE name GLOB 'setup_uses/*';
