"""The chart's start script, run on loopback with the folders that its pod would mount."""

import os
import shutil
import signal
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rota.controller.credentials import NOTICE
from rota.tls.certificates import renewed
from rota.tls.client import Address, Trust
from tests.postgres.ledger.harness import eventually
from tests.postgres.server import USER, free_port, program
from tests.released.source import ROOT

HOST = "rota-ledger.rota-system.svc"
PASSWORD = "a-password"
PATH = "helm/rota/files/start-ledger.sh"
SCRIPT = (ROOT / PATH).read_text()


def made(days_ago, current=None):
    """OpenSSL reads the real clock, so certificates are made in the past."""
    return renewed(current or {}, HOST, datetime.now(UTC) - timedelta(days=days_ago), NOTICE)


def trusting(secret, uri, trust=None):
    return (trust or Trust()).connection_string(Address(uri, secret["ca.crt"].decode()))


class Bundled:
    def __init__(self, max_connections=20):
        self._max_connections = max_connections
        self.port = free_port()
        self.uri = f"postgresql://rota:{PASSWORD}@{HOST}:{self.port}/rota?hostaddr=127.0.0.1"
        self.folder = Path(tempfile.mkdtemp(prefix="rota-pg-"))
        if USER:
            shutil.chown(self.folder, USER)
        self.log = self.folder / "log"
        self._process = None

    def mount(self, secret):
        """Changes all files in one step, as the kubelet does."""
        version = Path(tempfile.mkdtemp(dir=self.folder))
        version.chmod(0o755)
        files = {name: secret[name] for name in ("tls.crt", "tls.key")}
        for name, content in (files | {"password": PASSWORD.encode()}).items():
            (version / name).write_bytes(content)
            (version / name).chmod(0o644)
        (self.folder / "link").symlink_to(version)
        (self.folder / "link").replace(self.folder / "secret")

    async def start(self, script):
        variables = {
            "PATH": f"{Path(program('postgres')).parent}:{os.environ['PATH']}",
            "PGDATA": f"{self.folder}/data",
            "PGHOST": str(self.folder),
            "PGPORT": str(self.port),
            "PGUSER": "rota",
            "MAX_CONNECTIONS": str(self._max_connections),
            "LISTEN_ADDRESSES": "127.0.0.1",
            "SECRETS": f"{self.folder}/secret",
        }
        options = {"env": variables, "user": USER, "cwd": "/"}
        with self.log.open("a") as log:
            self._process = subprocess.Popen(  # noqa: ASYNC220
                ["bash", "-c", script], stdout=log, stderr=log, start_new_session=True, **options
            )

        def is_ready():
            assert self._process.poll() is None, self.log.read_text()
            return subprocess.run(["pg_isready", "-qh", "127.0.0.1"], **options).returncode == 0

        await eventually(is_ready)

    def stop(self):
        """Ends all that the script started, as the end of its container would."""
        if self._process and self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGINT)
            self._process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)
