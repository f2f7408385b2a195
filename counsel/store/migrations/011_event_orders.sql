-- The time of the latest event in an order. Events from then on can be added at its end.
DELETE FROM event_orders;
ALTER TABLE event_orders ADD COLUMN latest INTEGER NOT NULL DEFAULT 0;
