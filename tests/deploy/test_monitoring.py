"""The alert rules and the dashboard: valid, right about trouble, and about metrics that exist."""

import json
import re
import subprocess
from pathlib import Path

import yaml
from prometheus_client import REGISTRY

from tests.kit.metrics import scrape

ROOT = Path(__file__).parents[2]
ALERTS = ROOT / "deploy/alerts.yml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/dashboard.json").read_text())["panels"]
TARGETS = [target for panel in PANELS for target in panel.get("targets", ())]
QUERIES = [target["expr"] for target in TARGETS]


def waits(name, slow):
    """A histogram that takes 100 a minute, of which `slow` take between 1 and 5 seconds."""
    counts = {"0.1": 100 - slow, "1.0": 100 - slow, "5.0": 100, "+Inf": 100}
    return {f'doorstep_{name}_bucket{{le="{le}"}}': f"0+{n}x" for le, n in counts.items()}


def shares(name, bad, good, bad_a_minute):
    series = {bad: bad_a_minute, good: 10_000 - bad_a_minute}
    return {f"doorstep_{name}{{{labels}}}": f"0+{n}x" for labels, n in series.items()}


def level(series, value):
    return {series: f"{value}+0x"}


def requests(failing):
    route = 'route="/v1/bookings"'
    api = shares("http_seconds_count", f'{route},status="500"', f'{route},status="409"', failing)
    # A node that is stopping says so, and has not failed.
    return api | {'doorstep_http_seconds_count{route="/readyz",status="503"}': "0+500x"}


def breaker(service, is_open=1):
    return level(f'doorstep_breaker_open{{service="{service}"}}', is_open)


def shop_changes(yesterday, today):
    later = yesterday * 1440
    return {'doorstep_shop_changes_total{way="by_hand"}': f"0+{yesterday}x1439 {later}+{today}x"}


# For each alert: series on which it fires, and series near them on which none does.
CASES = {
    "NodeDown": (level('up{job="doorstep"}', 0), level('up{job="another"}', 0)),
    "ProcessDown": [level("doorstep_process_up", n) for n in (0, 1)],
    "PostgresLost": [level("doorstep_postgres_up", n) for n in (0, 1)],
    "RedisLost": (level("doorstep_redis_up", 0), {"doorstep_redis_up": "1+0x68 0+0x"}),
    "RequestsFailing": (requests(300), requests(100)),
    "GrabsFailing": [
        shares("grabs_total", 'outcome="unavailable"', 'outcome="taken"', n) for n in (200, 50)
    ],
    "GrabsSlow": [waits("grab_wait_seconds", n) for n in (2, 0)],
    "FanOutSlow": [waits("flush_seconds", n) for n in (2, 0)],
    "Overloaded": (level("doorstep_overloaded", 1), {"doorstep_overloaded": "0+0x67 1+0x"}),
    "RateLimitPassed": [{"doorstep_rate_limited_total": f"0+{n}x"} for n in (120, 30)],
    "CacheCold": [
        shares("cache_reads_total", 'outcome="load"', 'outcome="hit"', n) for n in (6000, 4000)
    ],
    "PushesFailing": [
        shares("pushes_total", 'event="failed"', 'event="sent"', n) for n in (3000, 1000)
    ],
    "ChannelDown": (breaker("sms"), breaker("webhook")),
    "Backlog": [level("doorstep_outbox_lag_seconds", n) for n in (90, 30)],
    "WorkParked": [level("doorstep_outbox_parked", n) for n in (1, 0)],
    "GatewayDown": (breaker("gateway:wechat"), breaker("gateway:wechat", 0)),
    "SettlementLate": [level("doorstep_settlement_overdue_seconds", n) for n in (8000, 3600)],
    "Discrepancies": [level("doorstep_discrepancies_open", n) for n in (1, 0)],
    "ShopsChanging": (shop_changes(5, 50), shop_changes(40, 50)),
}


def scenario(name, series, fires):
    """Each series goes on for 70 more minutes, and then this alert alone fires, or none."""
    minute = 1510 if name == "ShopsChanging" else 70
    firing = [{"labels": f'{{alertname="Doorstep{name}"}}', "value": 1}]
    asked = 'count by (alertname) (ALERTS{alertstate="firing"})'
    return {
        "name": f"{name} {'fires' if fires else 'rests'}",
        "interval": "1m",
        "input_series": [{"series": one, "values": f"{ever}70"} for one, ever in series.items()],
        "promql_expr_test": [
            {"expr": asked, "eval_time": f"{minute}m", "exp_samples": firing if fires else []}
        ],
    }


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_fires_on_its_trouble_and_rests_short_of_it(promtool, tmp_path):
    assert [f"Doorstep{name}" for name in CASES] == [rule["alert"] for rule in RULES]
    tests = [
        scenario(name, series, fires)
        for name, both in CASES.items()
        for series, fires in zip(both, (True, False), strict=True)
    ]
    file = tmp_path / "tests.yml"
    plan = {"rule_files": [str(ALERTS)], "evaluation_interval": "10m", "tests": tests}
    file.write_text(yaml.safe_dump(plan))
    run(promtool, "test", "rules", file)


def test_the_rules_and_the_dashboards_queries_are_valid(promtool, tmp_path):
    as_rules = [
        {"record": f"query_{n}", "expr": query.replace("$__rate_interval", "1m")}
        for n, query in enumerate(QUERIES)
    ]
    file = tmp_path / "queries.yml"
    file.write_text(yaml.safe_dump({"groups": [{"name": "dashboard", "rules": as_rules}]}))
    run(promtool, "check", "rules", ALERTS, file)


def test_a_figure_for_now_is_not_the_last_one_that_a_dead_node_gave():
    assert all(panel["targets"][0]["instant"] for panel in PANELS if panel["type"] == "stat")


def test_each_alert_links_to_a_section_of_the_runbook_that_names_it():
    sections = (ROOT / "docs/runbook.md").read_text().split("\n## ")[1:]
    by_anchor = {text.split("\n")[0].lower().replace(" ", "-"): text for text in sections}
    for rule in RULES:
        anchor = rule["annotations"]["runbook"].removeprefix("docs/runbook.md#")
        assert rule["alert"] in by_anchor[anchor]


def labels_of(family):
    """A metric that has no series yet shows no labels, so its maker is asked as well."""
    maker = REGISTRY._names_to_collectors.get(family.name)
    shown = {label for sample in family.samples for label in sample.labels}
    return shown | set(getattr(maker, "_labelnames", ()))


def labels_used(expression):
    chosen = re.findall(r'(\w+)(?:=~?|!~|!=)"', expression)
    return {*chosen, *re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", expression)))}


async def test_every_metric_and_label_that_is_watched_or_documented_exists(cluster):
    node = await cluster.start_node()
    node.parts.outside.breaker("sms", 1)
    endings = {"counter": ["_total"], "histogram": ["", "_bucket", "_sum", "_count"]}
    served = {
        family.name + ending: labels_of(family) | ({"le"} if ending == "_bucket" else set())
        for family in (await scrape(node)).families
        for ending in endings.get(family.type, [""])
    }
    manual = (ROOT / "docs/monitoring.md").read_text()
    named = re.findall(r"doorstep_\w+", " ".join([ALERTS.read_text(), *QUERIES, manual]))
    # That one is added where several processes share a port.
    assert set(named) - set(served) == {"doorstep_process_up"}
    for expression in [*QUERIES, *(rule["expr"] for rule in RULES)]:
        for name in served.keys() & re.findall(r"doorstep_\w+", expression):
            assert labels_used(expression) <= served[name] | {"instance"}, expression
    for target in TARGETS:
        assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= labels_used(target["expr"])
