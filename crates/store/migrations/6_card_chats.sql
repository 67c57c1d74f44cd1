-- A chat that a card has or had, or a fork of one. It never works in the project's own checkout.
ALTER TABLE sessions ADD COLUMN of_card INTEGER NOT NULL DEFAULT 0;

-- A discarded or deleted card names its chat no more, so its first prompt has to tell.
UPDATE sessions SET of_card = 1
WHERE id IN (SELECT card ->> '$.run.session' FROM cards WHERE card ->> '$.run.branch' IS NOT NULL)
   OR id IN (
       SELECT session FROM events
       WHERE seq <= 3
         AND instr(event, 'You work in a git worktree of your own, beside other agents.')
   );
