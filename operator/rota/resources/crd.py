"""Turns the models into CustomResourceDefinitions."""

from rota.resources.appservice import AppService
from rota.resources.backfill import Backfill
from rota.resources.base import GROUP, VERSION, Json, Resource
from rota.resources.invocation import Invocation
from rota.resources.job import Job
from rota.resources.notifier import Notifier
from rota.resources.queue import Queue

KINDS: tuple[type[Resource], ...] = (AppService, Backfill, Invocation, Job, Notifier, Queue)


def definition(kind: type[Resource]) -> Json:
    names: Json = {
        "kind": kind.kind,
        "plural": kind.plural,
        "singular": kind.kind.lower(),
        "categories": ["rota"],
    }
    if kind.short_names:
        names["shortNames"] = list(kind.short_names)
    columns = [
        {"name": each.name, "type": each.type, "jsonPath": each.path, "priority": int(each.wide)}
        for each in kind.columns
    ]
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": columns,
        "schema": {"openAPIV3Schema": _root_schema(kind)},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{GROUP}"},
        "spec": {"group": GROUP, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def _root_schema(kind: type[Resource]) -> Json:
    source = kind.model_json_schema()
    source["properties"]["metadata"] = {"type": "object"}
    schema = _structural(source, source.pop("$defs"))
    # kstatus takes an object with no status as healthy.
    schema["properties"]["status"]["default"] = {"observedGeneration": -1}
    return schema


def _structural(node: Json, definitions: Json) -> Json:
    """Rewrites JSON Schema in the subset that Kubernetes takes: no references and no unions."""
    node = dict(node)
    if "anyOf" in node:
        (only,) = (each for each in node.pop("anyOf") if each != {"type": "null"})
        node = only | node
    if "$ref" in node:
        node = definitions[node.pop("$ref").rpartition("/")[2]] | node
    if "const" in node:
        node["enum"] = [node.pop("const")]
    node.pop("title", None)
    if not isinstance(node.get("default"), str | int):
        node.pop("default", None)
    for keyword in ("items", "additionalProperties"):
        if keyword in node:
            node[keyword] = _structural(node[keyword], definitions)
    if "properties" in node:
        node["properties"] = {
            name: _structural(child, definitions) for name, child in node["properties"].items()
        }
    return node
