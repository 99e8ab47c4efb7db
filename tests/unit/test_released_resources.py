"""Today's models open the custom resources that release 0.1.0 wrote, and lose nothing of them."""

from pathlib import Path

import pytest
import yaml

from rota.resources.crd import KINDS
from tests.unit.samples import within

FILE = Path(__file__).parents[1] / "released" / "0.1.0" / "resources.yaml"
OBJECTS = list(yaml.safe_load_all(FILE.read_text()))


def test_they_are_in_every_state():
    def states(kind):
        statuses = [each["status"] for each in OBJECTS if each["kind"] == kind]
        return {c["type"] for each in statuses for c in each["conditions"] if c["status"] == "True"}

    for kind in ("AppService", "Invocation", "Job", "Queue"):
        assert states(kind) >= {"Ready", "Reconciling", "Stalled"}, kind
    runs = [each["status"] for each in OBJECTS if each["kind"] == "Invocation"]
    assert len({each["phase"] for each in runs}) == 6
    assert len({each["trigger"] for each in runs}) == 4


@pytest.mark.parametrize("body", OBJECTS, ids=lambda o: f"{o['kind']}/{o['metadata']['name']}")
def test_each_reads_back_whole(body):
    (kind,) = (each for each in KINDS if each.__name__ == body["kind"])
    opened = kind.model_validate(body).to_json()
    for part in ("spec", "status"):
        assert within(body[part], opened[part]), part
