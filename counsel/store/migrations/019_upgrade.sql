-- Why a write has to be made again. Only `upkeep/upgrade` finds any.
ALTER TABLE attempts ADD COLUMN fault TEXT NOT NULL DEFAULT '';

-- A store that is being created has its version already.
INSERT INTO facts SELECT 'upgrade_due', '1' FROM pragma_user_version WHERE user_version < 19;
