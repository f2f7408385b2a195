-- Whom a request was sent to, for the clients that use many providers.
ALTER TABLE requests ADD COLUMN provider TEXT NOT NULL DEFAULT '';
