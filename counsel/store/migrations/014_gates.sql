-- Each exclusion is enforced afresh, since it now covers both Unicode forms of a name.
DELETE FROM facts WHERE name IN ('excluded:folders', 'derived:excluded');

-- These may quote a file that is no longer read.
DELETE FROM look_ups;
DELETE FROM audits;
