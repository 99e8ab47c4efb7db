"""Carries the ledger's wake-ups to agents, through the operator, over a WebSocket for each.

Agents do not LISTEN themselves. PostgreSQL stirs every listening connection for any notification,
so a run would cost more with each node. A wake-up is only a hint to ask the ledger now: one that is
lost or forged changes nothing but when the agent asks.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import aiohttp
from aiohttp import web

from rota.ledger.records import WakeUp
from rota.loops import RETRY_SECONDS, UnavailableError, repeat

PATH = "/wake-ups/{node}"
# Each side hangs up on a peer that has been silent for longer than about this.
HEARTBEAT_SECONDS = 30
# How often an agent asks the ledger for work while nothing can wake it.
POLL_SECONDS = 1.0
_CONNECTING = aiohttp.ClientTimeout(total=5)


class _Inbox:
    """Holds each wake-up once, so that an agent that reads slowly costs no memory."""

    def __init__(self) -> None:
        self._unsent: set[WakeUp] = set()
        self._filled = asyncio.Event()

    def put(self, why: WakeUp) -> None:
        self._unsent.add(why)
        self._filled.set()

    async def forward_to(self, socket: web.WebSocketResponse) -> None:
        with suppress(ConnectionError):
            while await self._filled.wait():
                self._filled.clear()
                while self._unsent:
                    await socket.send_str(self._unsent.pop())


class Relay:
    """The operator's end."""

    def __init__(self) -> None:
        self._inboxes: defaultdict[str, set[_Inbox]] = defaultdict(set)
        self.route = web.get(PATH, self._serve)

    def wake(self, node: str | None, why: WakeUp) -> None:
        """None stands for every node."""
        for name in self._inboxes if node is None else [node]:
            for inbox in self._inboxes.get(name, ()):
                inbox.put(why)

    async def _serve(self, request: web.Request) -> web.WebSocketResponse:
        node, inbox = request.match_info["node"], _Inbox()
        socket = web.WebSocketResponse(
            receive_timeout=2 * HEARTBEAT_SECONDS, compress=False, max_msg_size=1
        )
        await socket.prepare(request)
        self._inboxes[node].add(inbox)
        inbox.put("survey")  # for what it missed while it was not connected
        forwarding = asyncio.create_task(inbox.forward_to(socket))
        try:
            with suppress(TimeoutError):
                await socket.receive()  # an agent sends only pings, so this waits for its end
        finally:
            forwarding.cancel()
            self._inboxes[node].discard(inbox)
            if not self._inboxes[node]:
                del self._inboxes[node]
        return socket


class Listener:
    """An agent's end."""

    def __init__(self, operator_url: str, node: str, heard: Callable[[WakeUp], None]) -> None:
        self._url = operator_url + PATH.format(node=node)
        self._heard = heard
        self.is_connected = False

    async def run(self) -> NoReturn:
        async with (
            aiohttp.ClientSession(timeout=_CONNECTING) as session,
            asyncio.TaskGroup() as group,
        ):
            group.create_task(repeat("polling", self._poll))
            await repeat("listening for wake-ups", lambda: self._listen(session))

    async def _poll(self) -> float:
        if not self.is_connected:
            self._heard("claim")
        return POLL_SECONDS

    async def _listen(self, session: aiohttp.ClientSession) -> float:
        try:
            async with session.ws_connect(self._url, heartbeat=HEARTBEAT_SECONDS) as socket:
                self.is_connected = True
                async for message in socket:
                    self._heard("claim" if message.data == "claim" else "survey")
        except (aiohttp.ClientError, TimeoutError):
            raise UnavailableError(
                f"{self._url} does not answer, so runs may start a second late;"
                " if the operator is up, let agents reach that port"
            ) from None
        finally:
            self.is_connected = False
        return RETRY_SECONDS
