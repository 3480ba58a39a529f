-- A receipt is now what a shop prints.
ALTER TABLE receipts RENAME TO idempotency_keys;
DROP INDEX receipts_by_time;
CREATE INDEX idempotency_keys_by_time ON idempotency_keys (at);
