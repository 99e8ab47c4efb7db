"""Runs for a time that is not now: held ones, reruns and backfills."""

from datetime import UTC, datetime, timedelta

import pytest

from rota.resources.base import rfc3339
from tests.cluster.harness import ApiError, eventually, request, setting

MARCH = {"from": "2026-03-01T00:00:00Z", "to": "2026-03-04T00:00:00Z"}
SAY_THE_TICK = 'echo "$ROTA_SCHEDULED_FOR $REGION"'
REGION = [{"name": "REGION", "default": "all"}]


def test_a_held_run_counts_for_nothing_and_takes_the_spec_that_its_job_has_when_it_is_due(warm):
    warm.job("held", "echo early")
    warm.holds("Job", "held", "Ready")
    far = warm.run("held", startAt="2999-01-01T00:00:00Z")
    assert "2999-01-01" in warm.status(far, phase="Queued", reason="NotDue")["message"]
    assert warm.output("held") == "early"
    assert far not in [each["name"] for each in warm.history("held")]
    with pytest.raises(ApiError, match="startAt cannot change"):
        warm.patch("Invocation", far, spec={"startAt": None})
    warm.cancel(far)
    warm.status(far, phase="Cancelled")

    due = rfc3339(datetime.now(UTC) + timedelta(seconds=20))
    soon = warm.run("held", startAt=due)
    warm.job("held", "echo $ROTA_SCHEDULED_FOR")
    status = warm.ended(soon)
    assert status["logTail"] == due
    assert status["startedAt"] >= due


def test_a_rerun_has_the_same_time_and_parameters_and_the_current_key(warm):
    def rerun(name):
        return request("POST", warm.api("jobs/redo/run"), {"rerun": name})["invocation"]

    warm.job("redo", "exit 1", parameters=REGION)
    first = warm.run("redo", scheduledFor=MARCH["from"], parameters={"REGION": "eu"})
    warm.status(first, phase="Failed")
    warm.job("redo", SAY_THE_TICK, parameters=REGION, runKey="v1")
    second = rerun(first)
    assert warm.ended(second)["logTail"] == "2026-03-01T00:00:00Z eu"
    warm.job("redo", SAY_THE_TICK, parameters=REGION, runKey="v2")
    with pytest.raises(ApiError, match=r"409.*runKey.*v1.*no longer"):
        rerun(second)
    with pytest.raises(ApiError, match=r"404.*has no invocation nothing"):
        rerun("nothing")


def test_backfills_take_turns_and_run_each_tick_once(either):
    job = f"fill-{either.name}"
    either.put("Backfill", "a", spec={"job": job, **MARCH, "parameters": {"REGION": "eu"}})
    either.status("a", "Backfill", phase="Waiting", reason="JobNotFound")
    either.put("Backfill", "b", spec={"job": job, **MARCH, "to": "2026-03-05T00:00:00Z"})
    either.status("b", "Backfill", phase="Waiting", reason="WaitingForBackfill")
    either.job(job, SAY_THE_TICK, schedule="@daily", suspend=True, parameters=REGION)

    either.status("a", "Backfill", phase="Succeeded", progress="3/3")
    either.status("b", "Backfill", phase="Succeeded", progress="1/1", leftOut=3)
    either.holds("Backfill", "b", "Complete")
    logs = sorted(either.log(each["name"]) for each in either.history(job))
    assert logs == [
        f"2026-03-0{day}T00:00:00Z {'eu' if day < 4 else 'all'}\n" for day in range(1, 5)
    ]
    assert "lastResult" not in either.status(job, "Job")
    asked = "from=2026-03-03T00:00:00Z&to=2026-03-06T00:00:00Z"
    preview = request("GET", either.api(f"jobs/{job}/backfill?{asked}"))
    assert (preview["ticks"], preview["succeeded"]) == (["2026-03-05T00:00:00Z"], 2)


def test_a_year_shows_progress_with_few_objects_and_deleting_it_cancels_it(warm):
    script = '[ "$ROTA_SCHEDULED_FOR" != 2025-01-01T04:00:00Z ] || exec sleep 9999'
    warm.job("year", script, schedule="@hourly", suspend=True, terminationGracePeriodSeconds=0)
    year = {"from": "2025-01-01T00:00:00Z", "to": "2026-01-01T00:00:00Z"}
    warm.put("Backfill", "year", spec={"job": "year", **year})
    warm.status("year", "Backfill", progress="4/8760", active=3)
    assert len(warm.history("year")) == 7
    warm.delete("Backfill", "year")
    expected = ["Cancelled"] * 3 + ["Succeeded"] * 4
    eventually(lambda: sorted(e["status"]["phase"] for e in warm.history("year")) == expected)


def test_a_range_that_cannot_run_is_refused_with_the_cause(warm):
    warm.job("early", schedule="@daily", suspend=True)
    warm.put("Backfill", "early", spec={"job": "early", **MARCH, "to": "2999-01-01T00:00:00Z"})
    status = warm.status("early", "Backfill", phase="Failed", reason="InvalidRange")
    assert "in the future" in status["message"]
    for change, cause in [
        ({"to": MARCH["from"]}, "later than from"),
        ({"from": "0000-01-01T00:00:00Z"}, "years 1970"),
    ]:
        with pytest.raises(ApiError, match=cause):
            warm.put("Backfill", "bad", spec={"job": "early", **MARCH, **change})
    with pytest.raises(ApiError, match=r"400.*from must be a time"):
        request("GET", warm.api("jobs/early/backfill?from=2026-03-01"))


def test_an_attempt_records_its_largest_step_and_the_cpu_time_of_all(warm):
    command = ["sh", "-c", "head -c 40000000 /dev/zero | tail >/dev/null"]
    hog = {"name": "hog", "image": setting("TEST_IMAGE"), "command": command}
    warm.job("hungry", initContainers=[hog])
    (attempt,) = warm.ended(warm.run("hungry"))["attempts"]
    assert 40e6 < attempt["peakMemoryBytes"] < 400e6
    assert attempt["cpuSeconds"] > 0
