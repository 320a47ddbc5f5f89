"""A query on a real PostgreSQL, from Debian's package. The server listens on a Unix socket alone."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

pytestmark = pytest.mark.routine
PASSWORD = "hunter2-of-the-shop"
QUERY = "SELECT day, opened, shop, amount\nFROM sales WHERE shop LIKE '%'\nORDER BY random();"
WEEKS = """
INSERT INTO sales
SELECT DATE '2026-01-01' + n, TIMESTAMPTZ '2026-01-01 08:00+01' + n * INTERVAL '1 day', shop,
  100 + 10 * (n %% 7) + n * 37 %% 11 / 4.0
FROM generate_series(%s::int, %s::int) n, unnest(ARRAY['a', 'b']) shop
"""
SCHEDULED_ROUND = """
from tensorrail.orchestration.server import server_for_run
with server_for_run():
    from prefect.artifacts import Artifact
    from pipelines.build import build_flow
    state = build_flow(return_state=True)
    print(state.name, state.message, Artifact.get("summary-sales").data)
"""


@pytest.fixture
def postgres():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "install PostgreSQL: apt-get install postgresql"
    programs, user = Path(found[-1]).parent, "postgres" if os.getuid() == 0 else None  # It won't run as root.
    # Not under pytest's folder, which that user can't enter, and whose path is too long for a socket.
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments, check=True):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=check, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, f"{folder}/password") if user else ():
            shutil.chown(path, user)
        run(
            "initdb",
            "--username=shop",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--no-sync",
            "--locale=C",
            "-EUTF8",
        )
        run("pg_ctl", "start", "--log=log", f"--options=-k {folder} -h ''")
        try:
            yield SimpleNamespace(
                url=f"postgresql://shop:{PASSWORD}@/postgres?host={folder}",
                folder=folder,
                stop=lambda: run("pg_ctl", "stop"),
            )
        finally:
            if Path(folder, "data/postmaster.pid").exists():
                run("pg_ctl", "stop", "--mode=immediate")


def test_rounds_on_postgresql(postgres, work, cli, monkeypatch):
    def execute(*statement):
        with psycopg.connect(postgres.url) as connection:
            connection.execute(*statement)

    execute("CREATE TABLE sales (day date, opened timestamptz, shop text, amount numeric(9, 2))")
    execute(WEEKS, (0, 199))
    monkeypatch.setenv("SHOP_DB", postgres.url)
    options = "--time=day", "--target=amount", "--group=shop", "--horizon=7", "--no-pretrained"
    printed = [cli("add", "sales", QUERY, "--connection=SHOP_DB", *options)]
    work.set("experiments.sales.model", {"kind": "theta"})

    def update(status=0):
        printed.append(cli("update", status=status))
        return printed[-1]

    assert "forecast after 2026-07-19" in update()
    assert "same data" in update()
    assert "Nothing changed" in printed[-1]
    execute(WEEKS, (200, 206))
    assert "forecast after 2026-07-26" in update()

    printed.append(cli("add", "other", "DELETE FROM sales RETURNING *", "--connection=SHOP_DB", status=1))
    assert "the query on SHOP_DB failed" in printed[-1]
    assert "same data" in update()
    execute("ALTER TABLE sales RENAME amount TO total")
    assert 'column "amount" does not exist' in update(status=1)
    monkeypatch.setenv("SHOP_DB", postgres.url.replace(PASSWORD, f"{PASSWORD}x"))
    assert "refused the login" in update(status=1)
    work.environment["SHOP_DB"] = os.environ["SHOP_DB"]
    flow = work.run("python", "-c", SCHEDULED_ROUND)
    printed += [flow.stdout, flow.stderr]
    for words in ("Failed sales: kept the last good data", "After 14 predictions", "stays in use"):
        assert words in flow.stdout
    postgres.stop()
    assert "kept the last good data: the database in SHOP_DB can't be reached" in update()

    history = work.run("git", "log", "--all", "--patch").stdout
    for secret in (PASSWORD, postgres.folder):
        assert secret not in "".join([*printed, history])
        assert work.run("grep", "-r", secret, ".", check=False).stdout == ""
