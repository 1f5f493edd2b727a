"""A pytest plugin that finds the machine's Chromium, and says what is left out without one."""

import os
import shutil
from collections import Counter

import pytest

SETTING = "DOORSTEP_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_ADVICE = f"Put Chromium on PATH (on Debian: apt install chromium), or name it in {SETTING}."
_LEFT_OUT = pytest.StashKey[list[str]]()


def find_chromium():
    names = [os.environ[SETTING]] if os.environ.get(SETTING) else _NAMES
    return next(filter(None, map(shutil.which, names)), None)


def pytest_addoption(parser):
    parser.addoption(
        "--require-browser", action="store_true", help="fail if there is no Chromium to test in"
    )


def pytest_configure(config):
    if config.getoption("require_browser") and not find_chromium():
        raise pytest.UsageError(f"There is no browser to test in. {_ADVICE}")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if find_chromium():
        return
    left_out = [item for item in items if "chromium" in item.fixturenames]
    items[:] = [item for item in items if "chromium" not in item.fixturenames]
    config.hook.pytest_deselected(items=left_out)
    config.stash[_LEFT_OUT] = [item.location[0] for item in left_out]
    # Under xdist the process that reports is not one of those that collect.
    getattr(config, "workeroutput", {})["left_out"] = config.stash[_LEFT_OUT]


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    if left_out := getattr(node, "workeroutput", {}).get("left_out"):
        node.config.stash[_LEFT_OUT] = left_out


def pytest_terminal_summary(terminalreporter, config):
    if left_out := config.stash.get(_LEFT_OUT, None):
        terminalreporter.section(f"browser tests left out: {len(left_out)}", yellow=True)
        for file, count in Counter(left_out).items():
            terminalreporter.line(f"{file}: {count}")
        terminalreporter.line(_ADVICE)
