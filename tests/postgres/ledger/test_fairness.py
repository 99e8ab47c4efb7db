"""One namespace's crowd holds up no other."""

from rota.resources.base import Key


async def crowd(ledger, runs):
    key = Key("crowd", "default")
    await ledger.app_service(key)
    await ledger.host(key=key)
    job = await ledger.job(namespace="crowd", concurrency=runs)
    for _ in range(runs):
        await ledger.ask(job)


async def test_an_agent_claims_from_each_namespace_in_turn(ledger):
    await crowd(ledger, 5)
    await ledger.ask(await ledger.job())
    claims = await (await ledger.agent()).claim(2)
    assert [each.namespace for each in claims] == ["crowd", "shop"]


async def test_a_crowd_of_starts_holds_back_only_its_own_status(ledger):
    await crowd(ledger, 5)
    await ledger.ask(await ledger.job())
    ledger.advance(seconds=1)
    assert [each.namespace for each in await ledger.publish()] == ["shop"]
    assert await ledger.operator.unpublished_namespaces() == ["crowd"]
