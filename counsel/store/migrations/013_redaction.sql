-- On Python 3.11.2, earlier versions missed secrets and split commands wrongly. No store says which
-- Python wrote it, so each is repaired. A store that is being created has its version already.
INSERT OR IGNORE INTO facts SELECT 'repair_due', '13' FROM pragma_user_version WHERE user_version < 13;

-- Logs that are still there are read again, which also restores what was cut or hidden by mistake.
UPDATE sources SET version = '', offset = 0, state = x'';
