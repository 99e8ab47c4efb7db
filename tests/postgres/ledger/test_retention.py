"""Which objects are pruned, and which records are forgotten."""

from functools import partial

import pytest

from tests.postgres.ledger.harness import APP, COMPLETED, EXIT_1, NOON


async def finished(ledger, job, outcomes, **fields):
    runs = []
    for outcome in outcomes:
        runs.append(await ledger.ask(job, **fields))
        claim = await ledger.start()
        await (await ledger.agent()).append_log(claim.id, 1, 0, 0, b"hello")
        await ledger.finish(claim, outcome)
    return runs


async def surplus(ledger):
    return set((await ledger.operator.app_service(APP)).surplus)


async def test_objects_past_the_limit_are_surplus_apart_from_the_latest_failure(ledger):
    job = await ledger.job(history_limit=2)
    runs = await finished(ledger, job, [EXIT_1, EXIT_1, *[COMPLETED] * 3], prunable=True)
    await ledger.publish()
    assert await surplus(ledger) == {runs[0].uid, runs[2].uid}
    await ledger.operator.remove_object(runs[0].key, runs[0].uid, seen=True)
    assert await surplus(ledger) == {runs[2].uid}
    assert len(await ledger.operator.objects()) == 4
    assert len(await ledger.states(job)) == 5


async def test_an_object_from_a_manifest_or_whose_end_is_not_yet_shown_is_no_surplus(ledger):
    job = await ledger.job(history_limit=0)
    await finished(ledger, job, [COMPLETED])
    (made,) = await finished(ledger, job, [COMPLETED], prunable=True)
    await ledger.ask(job, prunable=True)
    await ledger.start()
    assert await surplus(ledger) == set()
    await ledger.publish()
    assert await surplus(ledger) == {made.uid}


async def test_old_records_go_in_batches_unless_their_object_is_still_there(ledger):
    job = await ledger.job()
    kept, *pruned = await finished(ledger, job, [COMPLETED] * 6)
    ledger.advance(days=31)
    pruned += await finished(ledger, job, [COMPLETED])
    for run in pruned:
        await ledger.operator.remove_object(run.key, run.uid, seen=True)
    # A batch takes two records with their logs, and two more logs.
    assert [await ledger.operator.expire(2) for _ in range(4)] == [6, 4, 1, 0]
    assert ledger.sql("SELECT bytes, chunks FROM rota.log_usage") == [(5, 1)]
    assert [state.name for state in await ledger.states(job)] == [kept.name, pruned[-1].name]
    await ledger.operator.observe(kept)
    assert await ledger.claim() == []


async def test_a_job_that_stays_missing_is_forgotten_with_its_keys(ledger):
    await ledger.fire_key(job := await ledger.job(image="app:1", run_key="v1"))
    await ledger.run()
    ledger.advance(days=100)
    await ledger.operator.remove_job(job.key, job.metadata.uid, seen=False)
    ledger.advance(days=29)
    await ledger.operator.expire(10)
    row = await ledger.row(job)
    assert (row.missing, len(row.succeeded_keys)) == (True, 1)
    assert await ledger.operator.job_figures() == []
    ledger.advance(days=2)
    await ledger.operator.expire(10)
    assert await ledger.row(job) is None


@pytest.mark.parametrize("job_goes_first", [True, False])
async def test_the_note_of_forgotten_ticks_goes_with_the_last_of_a_job(ledger, job_goes_first):
    job, notes = await ledger.job(schedule="@hourly"), "SELECT count(*) FROM rota.forgotten_ticks"
    for _ in range(2):
        await ledger.tick(hours=1)
        await ledger.run()
    for each in await ledger.publish():
        await ledger.operator.remove_object(each.key, each.uid, seen=True)
    ledger.advance(days=31)
    remove = partial(ledger.operator.remove_job, job.key, job.metadata.uid, seen=True)
    expire = partial(ledger.operator.expire, 1)
    for step in (expire, remove, expire) if job_goes_first else (expire, expire, remove):
        before = ledger.value(notes)
        await step()
    assert (before, ledger.value(notes)) == (1, 0)


async def test_a_jobs_figures_are_in_seconds(ledger):
    await ledger.job(schedule="@hourly")
    noon = NOON.timestamp()
    assert await ledger.operator.job_figures() == [
        ("shop", "report", noon + 3600, None, None, None, 0, 0)
    ]
    await ledger.tick(hours=1, seconds=2)
    await ledger.run()
    assert await ledger.operator.job_figures() == [
        ("shop", "report", noon + 7200, noon + 3603, 2, 1, 0, 0)
    ]


async def test_results_that_can_get_no_object_expire_too_and_leave_nothing_behind(ledger):
    job = await ledger.job(schedule="1 12 * * *")
    await ledger.tick(minutes=1)
    claim = await ledger.start()
    await (await ledger.agent()).append_log(claim.id, 1, 0, 0, b"hello")
    await ledger.finish(claim)
    ledger.advance(hours=23)
    await ledger.operator.expire(10)
    assert len(await ledger.unpublished()) == 1
    ledger.advance(hours=2)
    await ledger.operator.expire(10)
    assert (await ledger.unpublished(), await ledger.story(job)) == ([], ["Succeeded/Completed"])
    ledger.advance(days=30)
    for _ in range(3):  # its log, its record, and then the namespace's count
        await ledger.operator.expire(10)
    assert (await ledger.story(job), ledger.sql("TABLE rota.log_usage")) == ([], [])
