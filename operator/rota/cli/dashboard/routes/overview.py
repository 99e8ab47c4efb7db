"""What spans the cluster: who is looking at it, whether it answers, and the overview."""

from datetime import UTC, datetime

from rota.cli.dashboard.cluster.connection import Cluster
from rota.cli.dashboard.cluster.memo import Memo
from rota.cli.dashboard.cluster.mirror import Mirror
from rota.cli.dashboard.pages.overview import overview
from rota.cli.dashboard.routes.protocol import Call, route
from rota.resources.base import Json


class OverviewRoutes:
    def __init__(self, cluster: Cluster, mirror: Mirror) -> None:
        self._cluster, self._mirror = cluster, mirror
        self._user = Memo[str | None](seconds=300)
        self._overview = Memo[Json](seconds=1)
        self.routes = [
            route("GET", "/api/pulse", lambda _: {"trouble": mirror.trouble}),
            route("GET", "/api/session", self.session),
            route("GET", "/api/overview", self.overview),
        ]

    def session(self, _: Call) -> Json:
        return {"cluster": self._cluster.name, "user": self._user.get((), self._cluster.user)}

    def overview(self, _: Call) -> Json:
        return self._overview.get((), lambda: overview(self._mirror.snapshot(), datetime.now(UTC)))
