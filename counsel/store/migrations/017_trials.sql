-- Decided: each step and answer that a trial has paid for, redacted, so that none is paid twice.
CREATE TABLE trial_answers (
    key INTEGER PRIMARY KEY,
    trial INTEGER NOT NULL,
    body BLOB NOT NULL
);
