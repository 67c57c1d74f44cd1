-- The person closed it, so its routines rest until it is opened again.
ALTER TABLE projects ADD COLUMN closed INTEGER NOT NULL DEFAULT 0;
