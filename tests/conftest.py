"""Every test starts with default settings, no keys, no store and a folder of its own."""

import os
import signal

import pytest
from hypothesis import settings as hypothesis_settings

from nl2viz_widget.core import settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis_settings.load_profile("seeded")

# Some tests interrupt themselves, and a shell starts a background job with interrupts ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("NL2VIZ_", "OPENAI_", "AZURE_OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NL2VIZ_STORE", ":memory:")
    monkeypatch.chdir(tmp_path)
    settings.reset()


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    # A worker process has no reporter.
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("A skipped test is a failure in CI.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
