"""Fills in an app service from the Deployment or StatefulSet that it follows. Pure."""

import json
from collections.abc import Collection

from rota.resources.appservice import HOST_CONTAINER, AppServiceSpec
from rota.resources.base import Json

FROM_POD = (
    "serviceAccountName",
    "automountServiceAccountToken",
    "nodeSelector",
    "priorityClassName",
    "dnsConfig",
)
FROM_CONTAINER = ("image", "imagePullPolicy", "workingDir")
# Lists are layered, with the app service's own items last. Where one names a field, an item of
# the app service's replaces the workload's of the same value.
LAYERED = {
    "env": None,
    "envFrom": None,
    "tolerations": None,
    "imagePullSecrets": "name",
    "volumes": "name",
    "volumeMounts": "mountPath",
}


class FollowError(Exception):
    """Says which field is wrong, and how to mend it."""


def claims_of(workload: Json) -> list[str]:
    volumes = workload["spec"]["template"]["spec"].get("volumes", [])
    return [
        v["persistentVolumeClaim"]["claimName"] for v in volumes if "persistentVolumeClaim" in v
    ]


def follow(
    spec: AppServiceSpec, workload: Json, access: dict[str, Collection[str]]
) -> AppServiceSpec:
    """`access` gives the access modes of the workload's claims.

    Its labels are not taken, or its Services would send requests to the host pod.
    """
    pod = workload["spec"]["template"]["spec"]
    container = _container(pod, spec.from_.container if spec.from_ else None)
    volumes = {
        v["name"]: v for v in pod.get("volumes", []) if "ReadWriteOncePod" not in _modes(v, access)
    }
    # A StatefulSet's claim templates are not among the volumes: each belongs to one of its pods.
    mounts = [mount for mount in container.get("volumeMounts", []) if mount["name"] in volumes]
    mounted = [volumes[name] for name in dict.fromkeys(mount["name"] for mount in mounts)]
    pinned = any(set(_modes(volume, access)) == {"ReadWriteOnce"} for volume in mounted)

    taken = {field: pod[field] for field in FROM_POD if field in pod}
    taken |= {field: container[field] for field in FROM_CONTAINER if field in container}
    if spec.image:
        taken.pop("imagePullPolicy", None)
    taken |= {
        "podSecurityContext": pod.get("securityContext", {}),
        "securityContext": container.get("securityContext", {}),
        "affinity": _affinity(workload, pinned),
        "env": [_variable(each) for each in container.get("env", [])],
        "envFrom": container.get("envFrom", []),
        "tolerations": pod.get("tolerations", []),
        "imagePullSecrets": pod.get("imagePullSecrets", []),
        "volumes": json.loads(json.dumps(mounted), object_hook=_about_the_host),
        "volumeMounts": mounts,
    }
    own = spec.to_json()
    for field, identity in LAYERED.items():
        replaced = {item.get(identity) for item in own[field]} if identity else set()
        own[field] = [i for i in taken[field] if i.get(identity) not in replaced] + own[field]
    return AppServiceSpec.model_validate(taken | own)


def _container(pod: Json, name: str | None) -> Json:
    containers: dict[str | None, Json] = {each["name"]: each for each in pod["containers"]}
    if name is None and len(containers) == 1:
        name = pod["containers"][0]["name"]
    if name not in containers:
        raise FollowError(f"from.container: set it to one of {', '.join(map(str, containers))}")
    return containers[name]


def _modes(volume: Json, access: dict[str, Collection[str]]) -> Collection[str]:
    return access.get(volume.get("persistentVolumeClaim", {}).get("claimName"), ())


def _about_the_host(part: Json) -> Json:
    """A downward API volume names a container, and a host pod does not have the workload's."""
    return (
        part | {"containerName": HOST_CONTAINER}
        if {"containerName", "resource"} <= part.keys()
        else part
    )


def _variable(variable: Json) -> Json:
    """The API server writes an unset divisor as zero."""
    source = variable.get("valueFrom", {}).get("resourceFieldRef", {})
    if source.get("divisor") == "0":
        return variable | {"valueFrom": {"resourceFieldRef": {"resource": source["resource"]}}}
    return variable


def _affinity(workload: Json, pinned: bool) -> Json:
    """Prefers the workload's nodes, and insists on them for a volume that only one can mount."""
    beside = {
        "labelSelector": workload["spec"]["selector"],
        "topologyKey": "kubernetes.io/hostname",
    }
    if pinned:
        rule: Json = {"requiredDuringSchedulingIgnoredDuringExecution": [beside]}
    else:
        rule = {
            "preferredDuringSchedulingIgnoredDuringExecution": [
                {"weight": 100, "podAffinityTerm": beside}
            ]
        }
    nodes = workload["spec"]["template"]["spec"].get("affinity", {}).get("nodeAffinity")
    return {"podAffinity": rule} | ({"nodeAffinity": nodes} if nodes else {})
