"""A run's results, as Markdown."""

from collections import Counter
from collections.abc import Iterable

from bench.chaos.checks import Findings
from bench.chaos.record import Record

_FINDINGS_SHOWN = 5
_UNASKED = {
    "grab": "bookings assigned automatically",
    "lapse": "grabs lapsed",
    "expire": "bookings expired",
    "settle": "charges settled",
}


def table(heads: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")


def show_work(record: Record) -> None:
    rows = []
    for kind, outcomes in sorted(record.outcomes.items()):
        refused = (f"{code} {n:,}" for code, n in outcomes.most_common() if code != "ok")
        rows.append((kind, outcomes["ok"], ", ".join(refused)))
    succeeded = sum(outcomes["ok"] for outcomes in record.outcomes.values())
    rows.append((f"all {record.operations:,}", succeeded, f"{record.operations - succeeded:,}"))
    table(["Operation", "Succeeded", "Refused"], rows)
    unasked = [(_UNASKED[action], number) for action, number in record.unasked.items()]
    table(["Meanwhile", "Times"], unasked + sorted(record.mishaps.items()))


def show_faults(struck: Counter[str]) -> None:
    table(["Fault", "Times"], [*sorted(struck.items()), ("all", struck.total())])


def show_findings(findings: Findings) -> None:
    verdicts = [
        (name, f"FAILED: {len(found)}" if found else "ok") for name, found in findings.items()
    ]
    table(["Check", "Result"], verdicts)
    for name, found in findings.items():
        for finding in found[:_FINDINGS_SHOWN]:
            print(f"\n{name}: {finding}")
