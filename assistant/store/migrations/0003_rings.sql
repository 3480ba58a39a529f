-- Unix time at which the alarm was sent. One that lies ahead was sent under a wrong clock.
ALTER TABLE rings ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
