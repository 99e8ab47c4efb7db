"""The installed plugin's runs for other times, against the cluster."""

import json
from datetime import UTC, datetime, timedelta

SCRIPT = "echo $ROTA_SCHEDULED_FOR $MODE"
PARAMETERS = [{"name": "MODE"}]


def test_a_run_is_held_for_its_time_and_rerun_with_its_tick(warm):
    warm.job("later", SCRIPT, parameters=PARAMETERS, timeZone="Asia/Kolkata")
    held = warm.rota("run", "later", "--at", "2h", "-p", "MODE=never").stdout.strip()
    warm.status(held, phase="Queued", reason="NotDue")
    assert "NotDue" in warm.rota("logs", "later", check=False).stderr
    warm.rota("cancel", "later")
    assert warm.ended(held)["phase"] == "Cancelled"

    times = ("--scheduled-for", "2020-03-01", "--at", "1s")
    done = warm.rota("run", "later", *times, "-p", "MODE=full", "--wait", "-o", "json")
    again = warm.rota("rerun", json.loads(done.stdout)["name"], "--wait")
    assert again.stdout == "2020-02-29T18:30:00Z full\n" and again.stdout in done.stderr


def test_a_backfill_lists_its_failed_tick_and_then_runs_only_that(warm):
    start, bad_day, end = (str(datetime.now(UTC).date() - timedelta(days=n)) for n in (3, 2, 1))
    bad_tick = f"{bad_day}T06:00:00Z"
    script = f'test "$MODE $ROTA_SCHEDULED_FOR" != "picky {bad_tick}"'
    warm.job("refilled", script, parameters=PARAMETERS, schedule="0 6 * * *", suspend=True)
    days = ("backfill", "refilled", "--from", start, "--to", end)
    first = warm.rota(*days, "-p", "MODE=picky", "--wait", check=False)
    assert first.returncode == 1, first.stderr
    assert bad_tick in first.stderr.partition("did not succeed")[2], first.stderr
    assert "backfill/refilled-" in warm.rota("status", check=False).stdout

    plan = json.loads(warm.rota(*days, "--dry-run", "-o", "json").stdout)
    assert (plan["ticks"], plan["succeeded"]) == ([bad_tick], 1)
    second = json.loads(warm.rota(*days, "-p", "MODE=easy", "--wait", "-o", "json").stdout)
    assert (second["status"]["succeeded"], second["status"]["leftOut"]) == (1, 1)
    assert warm.rota("history", "refilled").stdout.count(bad_tick) == 2
