"""Which addresses a Notifier may call. Pure.

The operator calls from its own place in the network, and may reach what a namespace's pods cannot.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple, Self

from rota.controller.appservice.pod.template import selector
from rota.resources.base import Json

Address = IPv4Address | IPv6Address

_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Some versions of Python take these for global: protocol assignments, tunnels that lead to any IPv4
# address, and documentation.
_NOT_PUBLIC = [
    ip_network(each)
    for each in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]
# Where clouds serve a machine its metadata and credentials, other than at a link-local address:
# AWS, Google, Azure, Alibaba and Oracle.
_METADATA = {
    ip_address(each)
    for each in ("fd00:ec2::254", "fd20:ce::254", "168.63.129.16", "100.100.100.200", "192.0.0.192")
}


class Endpoint(NamedTuple):
    address: str
    port: int


def _unmapped(address: Address) -> Address:
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def _destination(address: Address) -> Address:
    """The IPv4 address to which an IPv6 one leads, if it stands for one."""
    return IPv4Address(address.packed[-4:]) if address in _NAT64 else _unmapped(address)


def _is_local(address: Address) -> bool:
    """Whether it leads to the operator's own pod, or to its node's metadata service."""
    to = _destination(address)
    return to.is_loopback or to.is_link_local or to.is_unspecified or to in _METADATA


def is_public(address: Address) -> bool:
    address = _destination(address)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    special = address.is_multicast or any(address in each for each in _NOT_PUBLIC)
    return address.is_global and not special and not _is_local(address)


@dataclass(frozen=True)
class Allowed:
    """What the chart's `notifiers.allow` adds to public HTTPS addresses."""

    networks: tuple[IPv4Network | IPv6Network, ...] = ()
    hosts: tuple[str, ...] = ()

    @classmethod
    def parse(cls, entries: Iterable[str]) -> Self:
        networks, hosts = [], []
        for entry in entries:
            host = entry.lower().removesuffix(".")
            if re.fullmatch(rf"(\*\.)?({_LABEL}\.)*(?=[a-z]){_LABEL}", host):
                hosts.append(host)
                continue
            try:
                networks.append(ip_network(entry))
            except ValueError:
                raise ValueError(
                    f"notifiers.allow has {entry!r}; write a network such as 10.1.0.0/16, or a"
                    " host such as chat.example.com or *.example.com, with no scheme or port"
                ) from None
        return cls(tuple(networks), tuple(hosts))

    def names(self, host: str) -> bool:
        host = host.removesuffix(".")
        return any(
            host.endswith(each[1:]) if each.startswith("*") else host == each for each in self.hosts
        )

    def lists(self, host: str, address: Address) -> bool:
        is_in_network = any(_unmapped(address) in each for each in self.networks)
        return is_in_network or (self.names(host) and not _is_local(address))

    def permits(self, scheme: str, host: str, address: Address) -> bool:
        return self.lists(host, address) or (scheme == "https" and is_public(address))


def service_named(host: str, namespace: str) -> str | None:
    """The Service of this namespace that its pods would mean by this host, if there is one."""
    found = re.fullmatch(rf"({_LABEL})(\.{namespace}(\.svc(\.{_LABEL})*)?)?\.?", host)
    return found[1] if found else None


def pod_selector(service: Json) -> str | None:
    """None for a Service that leads wherever its author likes, not to pods of its namespace."""
    spec = service["spec"]
    if spec.get("type") == "ExternalName" or not spec.get("selector"):
        return None
    return selector(spec["selector"])


def target_port(service: Json, port: int) -> int | str | None:
    ports = (each for each in service["spec"].get("ports", ()) if each["protocol"] == "TCP")
    return next((each["targetPort"] for each in ports if each["port"] == port), None)


def endpoint_of(pod: Json, target: int | str) -> Endpoint | None:
    """None unless the pod is ready, has the port, and has an address that is not its node's."""
    spec, status = pod["spec"], pod["status"]
    conditions = {(each["type"], each["status"]) for each in status.get("conditions", ())}
    is_serving = ("Ready", "True") in conditions and "deletionTimestamp" not in pod["metadata"]
    containers = [*spec.get("initContainers", ()), *spec["containers"]]
    named = {p.get("name"): p["containerPort"] for c in containers for p in c.get("ports", ())}
    port = target if isinstance(target, int) else named.get(target)
    if is_serving and port and status.get("podIP") and not spec.get("hostNetwork"):
        return Endpoint(status["podIP"], port)
    return None
