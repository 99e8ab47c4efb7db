"""What a cluster is expected to have, at its smallest: names for Services, and volumes."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kubernetes import client, config, watch

STATE = Path(sys.argv[1])
STORAGE_CLASS = {
    "metadata": {
        "name": "standard",
        "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
    },
    "provisioner": "kubernetes.io/no-provisioner",
}


def name_service(change: str, service: Any) -> None:
    """dnsmasq watches the folder."""
    name = f"{service.metadata.name}.{service.metadata.namespace}.svc.cluster.local"
    served = change != "DELETED" and service.spec.cluster_ip not in (None, "None")
    (STATE / "hosts" / name).write_text(f"{service.spec.cluster_ip} {name}\n" if served else "")


def provide_volume(change: str, claim: Any) -> None:
    """Both nodes mount the folder."""
    if change != "ADDED" or claim.status.phase != "Pending":
        return
    meta = claim.metadata
    folder = STATE / "volumes" / meta.uid
    folder.mkdir(exist_ok=True)
    folder.chmod(0o777)
    spec = {
        "capacity": claim.spec.resources.requests,
        "accessModes": claim.spec.access_modes,
        "storageClassName": claim.spec.storage_class_name,
        "claimRef": {"namespace": meta.namespace, "name": meta.name, "uid": meta.uid},
        "hostPath": {"path": f"/srv/volumes/{meta.uid}"},
    }
    with suppress(client.exceptions.ConflictException):
        core.create_persistent_volume({"metadata": {"name": meta.uid}, "spec": spec})


def follow(listing: Callable[..., Any], handle: Callable[[str, Any], None]) -> None:
    while True:
        try:
            for event in watch.Watch().stream(listing, resource_version="0"):
                handle(event["type"], event["object"])
        except Exception:
            logging.exception("watching again")
            time.sleep(1)


config.load_kube_config(str(STATE / "kubeconfig"))
core = client.CoreV1Api()
client.StorageV1Api().create_storage_class(STORAGE_CLASS)
threading.Thread(target=follow, args=(core.list_service_for_all_namespaces, name_service)).start()
follow(core.list_persistent_volume_claim_for_all_namespaces, provide_volume)
