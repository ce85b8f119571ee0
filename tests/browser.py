"""Opening a local file in headless Chromium."""

import os
import shutil
import subprocess
import tempfile

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def open_in_chromium(path, *flags):
    """Return what Chromium prints for a file."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        own = [f"--user-data-dir={profile}", *["--no-sandbox"] * is_root]
        command = [CHROMIUM, *FLAGS, *own, *flags, path.resolve().as_uri()]
        return subprocess.run(command, capture_output=True, timeout=90, check=True).stdout.decode()
