"""How the dashboard keeps its copy of the cluster."""

import json

import pytest

from rota.cli.client.record import Record
from rota.cli.client.survey import Scope
from rota.cli.client.transport import ApiError
from rota.cli.dashboard.cluster.feed import Feed
from rota.cli.dashboard.cluster.histories import spliced
from rota.cli.dashboard.cluster.memo import Memo
from rota.cli.dashboard.cluster.mirror import Mirror
from rota.resources.base import Key
from tests.unit.cli.dashboard.canned import Canned, versioned
from tests.unit.cli.objects import run


def event(change, body, version):
    return json.dumps({"type": change, "object": versioned(body, version)}).encode() + b"\n"


def names(feed):
    return [each["metadata"]["name"] for each in feed.of_job(Key("shop", "report"))]


def test_a_watch_goes_on_from_its_last_event_and_lists_again_only_after_a_gap():
    old, new = run("Failed", name="old"), run("Running", name="new")
    canned = Canned(invocations=[old])
    changes = event("ADDED", new, "2") + event("DELETED", old, "3")
    gap = json.dumps({"type": "ERROR", "object": {"code": 410}}).encode() + b"\n"
    bookmark = event("BOOKMARK", {"metadata": {}}, "9")
    canned.streams["watch"] = [[changes[:50], changes[50:]], [bookmark], [gap], []]
    feed = Feed(canned, Scope("invocations", None))
    for _ in range(3):
        assert feed.catch_up()
    assert (names(feed), len(canned.asked("/invocations"))) == (["new"], 1)
    feed.catch_up()
    assert names(feed) == ["old"]
    assert [each["resourceVersion"] for each in canned.asked("watch")] == ["1", "3", "9", "1"]


def test_a_version_that_the_cluster_has_lost_is_not_watched_from_for_ever():
    canned = Canned()
    canned.streams["watch"] = [ApiError(504, "Too large resource version"), []]
    feed = Feed(canned, Scope("jobs", None))
    with pytest.raises(ApiError):
        feed.catch_up()
    feed.catch_up()
    assert len(canned.asked("/jobs")) == 2


def test_one_who_may_not_watch_lists_each_time():
    canned = Canned()
    canned.streams["watch"] = [ApiError(403, "no")] * 2
    feed = Feed(canned, Scope("jobs", "shop"))
    assert [feed.catch_up(), feed.catch_up()] == [False, False]
    assert len(canned.asked("/namespaces/shop/jobs")) == 2


@pytest.mark.parametrize("answer", [ApiError(None, "no answer"), {"not": "a list"}])
def test_a_cluster_that_cannot_be_read_does_not_pass_for_empty(answer):
    canned = Canned()
    canned.answers["jobs"] = answer
    with Mirror(canned.cluster) as mirror:
        with pytest.raises(ApiError):
            mirror.snapshot()
        assert mirror.trouble


def records(text):
    """A capital letter is a run that has not ended."""
    phases = {True: "Running", False: "Succeeded"}
    return [Record(name=each.lower(), status={"phase": phases[each.isupper()]}) for each in text]


@pytest.mark.parametrize(
    ("top", "held", "whole"),
    [("Edc", "Dcba", "Edcba"), ("gfe", "dcba", None), ("edc", "dcBa", None), ("", "a", None)],
    ids=["overlap", "gap", "an older one may have ended", "emptied"],
)
def test_a_historys_top_is_spliced_on_only_if_the_rest_cannot_have_changed(top, held, whole):
    assert spliced(records(top), records(held)) == (whole and records(whole))


def test_a_memo_expires():
    now = 0
    memo = Memo(10, lambda: now)
    assert (memo.get("a", lambda: 1), memo.get("a", lambda: 2)) == (1, 1)
    now = 10
    assert memo.renew("a", lambda old: old + 5) == 6
