"""Where each kind that Rota touches is served."""

from typing import NamedTuple
from urllib.parse import quote

from rota.resources.base import API_VERSION, Key


class Api(NamedTuple):
    version: str
    plural: str

    def collection(self, namespace: str | None = None) -> str:
        root = "/api/v1" if self.version == "v1" else f"/apis/{self.version}"
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace else ""
        return f"{root}{scope}/{self.plural}"

    def path(self, key: Key) -> str:
        return f"{self.collection(key.namespace)}/{quote(key.name, safe='')}"


APP_SERVICES = Api(API_VERSION, "appservices")
BACKFILLS = Api(API_VERSION, "backfills")
INVOCATIONS = Api(API_VERSION, "invocations")
JOBS = Api(API_VERSION, "jobs")
NOTIFIERS = Api(API_VERSION, "notifiers")
QUEUES = Api(API_VERSION, "queues")

ACCOUNTS = Api("v1", "serviceaccounts")
API_SERVICES = Api("apiregistration.k8s.io/v1", "apiservices")
CLAIMS = Api("v1", "persistentvolumeclaims")
CONFIG_MAPS = Api("v1", "configmaps")
CONTROLLER_REVISIONS = Api("apps/v1", "controllerrevisions")
DEPLOYMENTS = Api("apps/v1", "deployments")
EVENTS = Api("v1", "events")
LIMIT_RANGES = Api("v1", "limitranges")
NAMESPACES = Api("v1", "namespaces")
NODES = Api("v1", "nodes")
PODS = Api("v1", "pods")
QUOTAS = Api("v1", "resourcequotas")
REPLICA_SETS = Api("apps/v1", "replicasets")
ROLE_BINDINGS = Api("rbac.authorization.k8s.io/v1", "rolebindings")
ROLES = Api("rbac.authorization.k8s.io/v1", "roles")
SECRETS = Api("v1", "secrets")
SERVICES = Api("v1", "services")
STATEFUL_SETS = Api("apps/v1", "statefulsets")
