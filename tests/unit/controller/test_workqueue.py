import asyncio

import pytest

from rota.controller.workqueue import SHARE, OutOfDateError, WorkQueue
from rota.resources.base import Key

pytestmark = pytest.mark.timeout(30)
A, B = Key("shop", "a"), Key("shop", "b")


class Passes:
    """A queue each of whose passes lasts until the test gives its result."""

    def __init__(self, workers=2):
        self.begun = asyncio.Queue()
        self.queue = WorkQueue("Job", workers=workers)

    async def reconcile(self, key):
        result = asyncio.Future()
        self.begun.put_nowait((key, result))
        return await result

    async def of(self, key):
        begun, result = await self.begun.get()
        assert begun == key
        return result


@pytest.fixture
async def passes():
    made = Passes()
    running = asyncio.create_task(made.queue.run(made.reconcile))
    yield made
    running.cancel()


async def test_a_burst_is_one_pass(passes):
    for key in (A, A, A, B):
        passes.queue.add(key)
    (await passes.of(A)).set_result(None)
    (await passes.of(B)).set_result(None)
    await passes.queue.flush(A)
    assert passes.begun.empty()


async def test_a_change_during_a_pass_waits_for_it_and_holds_up_no_other_key(passes):
    passes.queue.add(A)
    first = await passes.of(A)
    passes.queue.add(A)
    passes.queue.add(B)
    await passes.of(B)
    first.set_result(None)
    await passes.of(A)


async def test_flush_waits_for_the_pass_that_takes_in_the_latest_change(passes):
    passes.queue.add(A)
    first = await passes.of(A)
    passes.queue.add(A)
    flushed = asyncio.create_task(passes.queue.flush(A))
    first.set_result(None)
    second = await passes.of(A)
    assert not flushed.done()
    second.set_exception(TimeoutError())
    await flushed


async def test_a_failure_is_logged_and_tried_again(passes, caplog):
    passes.queue.add(A)
    (await passes.of(A)).set_exception(ValueError("a bug"))
    await passes.queue.flush(A)
    assert "Job shop/a failed" in caplog.text
    (await passes.of(A)).set_result(None)
    await passes.queue.flush(A)


async def test_a_pass_that_was_out_of_date_is_tried_again_in_silence(passes, caplog):
    passes.queue.add(A)
    (await passes.of(A)).set_exception(OutOfDateError())
    await passes.of(A)
    assert caplog.text == ""


async def test_a_pass_may_ask_for_another(passes):
    passes.queue.add(A)
    (await passes.of(A)).set_result(0.01)
    await passes.of(A)


async def test_a_namespace_whose_passes_hang_takes_only_its_share_and_keeps_its_order():
    passes = Passes(workers=SHARE + 1)
    running = asyncio.create_task(passes.queue.run(passes.reconcile))
    crowd = [Key("crowd", str(number)) for number in range(100)]
    for key in (*crowd, A):
        passes.queue.add(key)
    hanging = [await passes.of(key) for key in crowd[:SHARE]]
    (await passes.of(A)).set_result(None)
    hanging[0].set_result(None)
    for key in crowd[SHARE:]:
        (await passes.of(key)).set_result(None)
    running.cancel()
