-- Each run of event ids that belong to one session. A search reads these in place of a row for
-- each match. They are added, in the order of the ids, when a search finds them behind.
CREATE TABLE stretches (
    first INTEGER NOT NULL,
    last INTEGER PRIMARY KEY,
    events INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    session TEXT NOT NULL
);
CREATE INDEX stretches_by_session ON stretches (session);
CREATE TRIGGER unstretch AFTER DELETE ON events BEGIN
    DELETE FROM stretches WHERE last >= old.id;
END;
