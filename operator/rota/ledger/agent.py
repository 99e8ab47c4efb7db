"""The calls that an agent may make; see sql/functions/41_agent.sql."""

import hashlib
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import NoReturn

from rota.ledger.connection import Connection
from rota.ledger.records import Claim, InvocationState, NodeHost, OpenAttempt, Outcome

# The operator writes the agents' way into the ledger here.
AGENT_SECRET = "rota-agent-ledger"


class AgentLedger(Connection):
    schema = "rota_agent"

    def __init__(self, uri: Callable[[], str], node: str) -> None:
        super().__init__(uri, size=2)
        self.node = node

    async def listen(self, heard: Callable[[str], None]) -> NoReturn:
        digest = hashlib.sha256(self.node.encode()).hexdigest()
        await self._listen(f"rota_node_{digest[:32]}", heard)

    async def hosts(self, cluster: str) -> list[NodeHost]:
        return [NodeHost(**row) for row in await self._rows("hosts", self.node, cluster)]

    async def report_host(self, host: str, problem: str | None) -> None:
        await self._rows("report_host", self.node, host, problem)

    async def report_image(self, image_id: str, error: str) -> None:
        await self._rows("report_image", self.node, image_id, error)

    async def claim(self, most: int) -> list[Claim]:
        return [Claim(**row) for row in await self._values("claim", self.node, most)]

    async def release(self, invocation: str, reason: str, message: str) -> None:
        await self._rows("release", self.node, invocation, reason, message)

    async def start(self, claim: Claim, boot_id: str) -> bool:
        arguments = (self.node, claim.id, claim.number, claim.host, boot_id)
        return bool(await self._value("start", *arguments))

    async def renew(self, held: Iterable[str]) -> list[OpenAttempt]:
        return [OpenAttempt(**row) for row in await self._rows("renew", self.node, list(held))]

    async def append_log(
        self, invocation: str, number: int, after: int, start: int, data: bytes
    ) -> int | None:
        end: int | None = await self._value(
            "append_log", self.node, invocation, number, after, start, data
        )
        return end

    async def finish(
        self,
        invocation: str,
        number: int,
        outcome: Outcome,
        log_tail: str | None = None,
        ended_ago: timedelta = timedelta(0),
    ) -> InvocationState | None:
        ending = (outcome.reason, outcome.message, outcome.exit_code, log_tail, ended_ago)
        state = await self._value("finish", self.node, invocation, number, *ending)
        return InvocationState(**state) if state else None

    async def mark_published(self, state: InvocationState) -> None:
        await self._rows("mark_published", self.node, state.id, state.revision)
