"""Make sure that there is a browser: one on PATH, else Playwright's, else Debian's when root."""

import os
import shutil
import subprocess
import sys

from tests.browser.lab import browser_on_path


def succeeds(*command):
    return subprocess.run(command).returncode == 0


def install_from_debian():
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        return False
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    return succeeds("apt-get", "update", "-qq") and succeeds(
        "apt-get", "install", "-yqq", "chromium"
    )


if __name__ == "__main__" and not (
    browser_on_path()
    or succeeds(sys.executable, "-m", "playwright", "install", "chromium")
    or install_from_debian()
):
    sys.exit("No browser could be installed. Put Chromium or Chrome on PATH.")
