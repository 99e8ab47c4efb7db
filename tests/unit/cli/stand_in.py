"""A stand-in for the API server, for what the commands decide and print around their requests."""

from click.testing import CliRunner

from rota.cli.main import rota

ROTA, API = "/apis/rota.dev/v1alpha1", "/apis/api.rota.dev/v1alpha1"
PLURALS = ("jobs", "queues", "appservices", "invocations", "backfills", "notifiers")
DEEP = '{"a\\"]": [' * 4990 + "1" + "]}" * 4990


class Cluster:
    def __init__(self):
        self.objects = {plural: [] for plural in PLURALS}
        self.histories = {}
        self.refusals = {}
        """A status for each request that starts with a key, such as "GET /api/v1"."""
        self.replies = {}
        """For a request such as "POST /a/b": each status and body in turn. The last stays."""
        self.requests = []
        self.sent = {}
        """The latest body or query of each request that has a reply."""
        self.on_read = lambda body: body["status"].update(
            observedGeneration=body["metadata"]["generation"]
        )

    def answer(self, method, path, query, patch):
        self.requests.append(request := f"{method} {path}")
        for start, status in self.refusals.items():
            if request.startswith(start):
                return status, {"message": "" if status == 404 else f"refused with {status}"}
        if replies := self.replies.get(request):
            self.sent[request] = patch or query
            return replies.pop(0) if len(replies) > 1 else replies[0]
        match path.split("/")[4:]:
            case []:
                return 200, {"items": [{"metadata": {"name": n}} for n in ("mail", "shop")]}
            case [plural]:
                return self.page(self.objects[plural], query)
            case ["namespaces", _, "jobs", name, "history"]:
                records = self.histories.get(name, [])
                if wanted := query.get("invocation"):
                    return 200, {"items": [each for each in records if each["name"] == wanted]}
                return self.page(records, query)
            case ["namespaces", _, "invocations", name, "log"]:
                known = any(e["name"] == name for own in self.histories.values() for e in own)
                return (200, "its log") if known else (404, {"message": "not found"})
            case ["namespaces", namespace, plural, *name]:
                own = [e for e in self.objects[plural] if e["metadata"]["namespace"] == namespace]
        if not name:
            if selector := query.get("labelSelector"):
                pair = tuple(selector.split("="))
                own = [each for each in own if pair in each["metadata"].get("labels", {}).items()]
            return self.page(own, query)
        if not (body := next((e for e in own if [e["metadata"]["name"]] == name), None)):
            return 404, {"message": "not found"}
        if not patch:
            self.on_read(body)
        elif patch["spec"].items() - {("suspend", body["spec"].get("suspend"))}:
            body["spec"] |= patch["spec"]
            body["metadata"]["generation"] += 1
        return 200, body

    def page(self, items, query):
        start = int(query.get("continue", 0))
        end = start + int(query["limit"])
        more = {"continue": str(end)} if end < len(items) else {}
        return 200, {"items": items[start:end], "metadata": more}

    def suspended(self):
        bodies = self.objects["jobs"] + self.objects["queues"]
        return [each["metadata"]["name"] for each in bodies if each["spec"].get("suspend")]


def plugin(words, code=0):
    done = CliRunner().invoke(rota, words, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def forbid(cluster, *paths):
    cluster.refusals |= {f"GET {path}": 403 for path in paths}
