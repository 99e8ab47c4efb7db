"""Asks the API server which of a page's actions RBAC allows. It enforces them itself."""

from typing import NamedTuple

from rota.cli.client.survey import in_parallel
from rota.cli.client.transport import ApiError
from rota.cli.dashboard.cluster.connection import Cluster
from rota.cli.dashboard.cluster.memo import Memo
from rota.resources.base import API_GROUP, GROUP

_REMEMBERED_SECONDS = 60


class Right(NamedTuple):
    verb: str
    resource: str
    name: str = ""
    group: str = GROUP

    @classmethod
    def to_call(cls, verb: str, route: str, name: str) -> "Right":
        return cls(verb, route, name, API_GROUP)


class Access:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._known = Memo[dict[str, str]](_REMEMBERED_SECONDS)

    def forbidden(self, namespace: str, **actions: Right) -> dict[str, str]:
        """Those of the actions that the user may not take, each with the right that is missing."""

        def ask() -> dict[str, str]:
            answers = in_parallel(lambda each: self._allows(namespace, each), actions.values())
            return {
                action: f"Your role lacks “{it.verb}” on {it.resource} ({it.group}) in {namespace}."
                for (action, it), allowed in zip(actions.items(), answers, strict=True)
                if not allowed
            }

        return self._known.get((namespace, *actions.items()), ask)

    def _allows(self, namespace: str, right: Right) -> bool:
        resource, _, subresource = right.resource.partition("/")
        where = {"namespace": namespace, "resource": resource, "subresource": subresource}
        fields = {"spec": {"resourceAttributes": right._asdict() | where}}
        try:
            status = self._cluster.review(
                "authorization.k8s.io/v1", "SelfSubjectAccessReview", fields
            )
        except ApiError:
            return True  # Unknown. The action is offered, and a refusal is shown if one comes.
        return bool(status["allowed"])
