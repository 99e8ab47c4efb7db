-- Slots are counted after a lock is taken, so each statement must see what was committed before it.
SET default_transaction_isolation = 'read committed';

-- A plan is made once, perhaps for an empty table, and must still be right after a tick has opened
-- thousands of runs. So hot statements reach rows by key, not by a join, and OFFSET 0 keeps the
-- planner from rearranging them. Plain index scans also mark the dead entries that they pass, which
-- keeps the partial indexes quick between vacuums.
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET jit = off;
