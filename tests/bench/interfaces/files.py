"""What the plugin does with no cluster."""

import sys
import tempfile
from itertools import cycle
from pathlib import Path

import yaml

from tests.bench.interfaces.measure import PLUGIN, Row, program

SAMPLES = Path(__file__).parents[2] / "cluster" / "cronjobs"
COPY_YAML = """import sys, yaml
yaml.dump_all(yaml.load_all(open(sys.argv[1]), yaml.CSafeLoader), sys.stdout, yaml.CSafeDumper)"""


def start(_, ticks):
    next_ = PLUGIN, "next", "30 2 * * MON-FRI", "--time-zone=Europe/Berlin", f"--count={ticks}"
    floor = program(sys.executable, "-c", "pass", prints=0), "python -c pass"
    yield Row("plugin: --help", program(PLUGIN, "--help"), *floor)
    complete = PLUGIN.replace("kubectl-rota", "kubectl_complete-rota")
    yield Row("plugin: completing a command", program(complete, "qu"), *floor)
    yield Row("plugin: next", program(*next_), *floor)


def import_(_, count):
    """The cluster tests' CronJobs, each many times, with a name and a schedule of its own."""
    texts = (each.read_text() for each in sorted(SAMPLES.glob("*.yaml")))
    documents = [each for text in texts for each in yaml.safe_load_all(text)]
    samples = cycle(each for each in documents if each["kind"] == "CronJob")
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        for n, sample in zip(range(count), samples, strict=False):
            when = {"schedule": f"{n % 60} {n % 23} * * {n % 7}", "timeZone": "Europe/Berlin"}
            named = {"metadata": {"name": f"task-{n}", "namespace": f"team-{n % 30}"}}
            cronjob = sample | named | {"spec": sample["spec"] | when}
            yaml.dump(cronjob, file, yaml.CSafeDumper, explicit_start=True)
        file.flush()
        floor = program(sys.executable, "-c", COPY_YAML, file.name), "libyaml's load and dump"
        yield Row("plugin: import", program(PLUGIN, "import", file.name), *floor)
