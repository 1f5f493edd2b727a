"""The caches' hits under the demo's load: `python -m bench.caches`."""

import socket
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from urllib.request import urlopen

import click
from prometheus_client.parser import text_string_to_metric_families

from server.cli.embedded.stores import scratch_dir

TARGET = 0.95
_STARTS_WITHIN_S = 120
_OUTCOMES = ("hit", "load", "shared")


@click.command()
@click.option("--seconds", type=click.IntRange(1, 3600), default=300, show_default=True)
def main(seconds: int) -> None:
    """Runs a new demo at its usual pace, and reads /metrics. The cold start counts."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with scratch_dir() as folder:
        command = ["-m", "server.cli", "demo", "--port", str(port), "--data-dir", str(folder)]
        with subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL) as demo:
            try:
                _wait_for_city(port, demo)
                time.sleep(seconds)
                reads = _reads(port)
            finally:
                demo.terminate()
    reads["all"] = sum(reads.values(), Counter())
    click.echo("| Cache | Hits | Loads | Shared loads | Hit rate |\n|---|---|---|---|---|")
    for name, counts in reads.items():
        if counts.total():
            cells = " | ".join(str(counts[outcome]) for outcome in _OUTCOMES)
            click.echo(f"| {name} | {cells} | {counts['hit'] / counts.total():.1%} |")
    is_met = reads["all"]["hit"] > TARGET * reads["all"].total()
    click.echo(f"\nThe target of over {TARGET:.0%} is {'met' if is_met else 'missed'}.")


def _wait_for_city(port: int, demo: "subprocess.Popen[bytes]") -> None:
    give_up = time.monotonic() + _STARTS_WITHIN_S
    while demo.poll() is None and time.monotonic() < give_up:
        url = f"http://127.0.0.1:{port}/demo/tokens"
        with suppress(OSError), urlopen(url, timeout=_STARTS_WITHIN_S):
            return
        time.sleep(0.5)
    raise click.ClickException("The demo did not start.")


def _reads(port: int) -> dict[str, Counter[str]]:
    with urlopen(f"http://127.0.0.1:{port}/metrics", timeout=10) as page:
        families = list(text_string_to_metric_families(page.read().decode()))
    reads = defaultdict[str, Counter[str]](Counter)
    for sample in (sample for family in families for sample in family.samples):
        if sample.name == "doorstep_cache_reads_total":
            reads[sample.labels["cache"]][sample.labels["outcome"]] += int(sample.value)
    return reads


if __name__ == "__main__":
    main()
