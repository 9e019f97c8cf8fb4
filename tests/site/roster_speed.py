"""Times large imports by a running service. Run it as: python -m tests.site.roster_speed [ROWS]"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.site.workbooks import xlsx
from tests.support import free_port

RUNS = 3
HEADINGS = ["Member ID", "Name", "Email", "Groups", "Valid until", "Status", "Fob"]


def roster(count, year):
    """Another year changes everybody's group and last day."""
    rows = [HEADINGS]
    for n in range(count):
        day, status = f"{year}-{1 + n % 12:02}-{1 + n % 28:02}", "Paid" if (n + year) % 9 else "Lapsed"
        person = [str(n), f"Zoë{n * 7919 % count} Müller{n % 977}", f"p{n}@example.org"]
        rows.append([*person, f"Group {(n + year) % 20}", day, status, str(10**7 + n * 104_729 % 10**6)])
    return rows


def as_file(data):
    return {"url": "/roster/file", "files": {"file": ("roster", data)}, "data": {"lapse_missing": "true"}}


def as_csv(rows):
    return as_file("\n".join(map(",".join, rows)).encode())


def as_json(rows):
    people = [
        {"member_id": number, "name": name, "email": email, "groups": [group], "valid_until": day}
        | {"lapsed": status == "Lapsed", "cards": [card]}
        for number, name, email, group, day, status, card in rows[1:]
    ]
    content = json.dumps({"people": people, "lapse_missing": True})
    return {"url": "/roster", "content": content, "headers": {"Content-Type": "application/json"}}


@contextmanager
def service():
    """A client with a sync token, and the service's process id."""
    with tempfile.TemporaryDirectory() as folder:
        port, command = free_port(), [sys.executable, "-m", "accessctl", "--site", folder]
        config = f'networks.download = "never"\npanel.port = {port}\ndoors.front.entry = "pin"'
        Path(folder, "config.toml").write_text(config)
        token = subprocess.check_output([*command, "admin", "token", "add", "billing", "--role", "sync"])
        options = {
            "headers": {"Authorization": b"Bearer " + token.strip()},
            "trust_env": False,
            "timeout": 600,
        }
        with (
            subprocess.Popen([*command, "run"], stderr=subprocess.PIPE) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", **options) as client,
        ):
            try:
                next(line for line in process.stderr if line.startswith(b"Panel"))
                time.sleep(1)
                yield client, process.pid
            finally:
                process.terminate()


def processor_time(pid):
    """With that of the child that reads a workbook."""
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:17])) / os.sysconf("SC_CLK_TCK")


def time_imports(requests):
    with service() as (client, pid):
        for request in requests:
            used, started = processor_time(pid), time.perf_counter()
            client.post(**request).raise_for_status()
            yield processor_time(pid) - used, time.perf_counter() - started


def main(count, runs=RUNS):
    first, second, third = (roster(count, year) for year in (2030, 2031, 2032))
    for name, send in {"CSV": as_csv, "JSON": as_json}.items():
        cases = {
            "Everybody is new": send(first),
            "Nobody changes": send(first),
            "Everybody changes": send(second),
        }
        if send is as_csv:
            cases["Everybody changes, from XLSX"] = as_file(xlsx(Members=third))
        results = [list(time_imports(cases.values())) for _ in range(runs)]
        for case, figures in zip(cases, zip(*results, strict=True), strict=True):
            processor, wall = map(statistics.median, zip(*figures, strict=True))
            print(f"{name:5}{case:30} processor {processor:.2f} s, wall {wall:.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:] or [10_000]))
