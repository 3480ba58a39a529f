"""Checks that the pins install from wheels on every supported system, with the resolver alone.

python -m scripts.check_pins [CONSTRAINTS]
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parent.parent
OLDEST = "3.11.2"  # Debian 12's.
# Chroma needs onnxruntime, which has no wheels for Python 3.15, nor for 3.14 on Intel Macs or macOS 13.
NEWEST = "3.14"
SYSTEMS = [
    ("x86_64-manylinux_2_36", "", NEWEST),
    ("aarch64-manylinux_2_36", "", NEWEST),
    ("x86_64-pc-windows-msvc", "", NEWEST),
    ("x86_64-apple-darwin", "13.0", "3.13"),
    ("aarch64-apple-darwin", "13.0", "3.13"),
    ("aarch64-apple-darwin", "14.0", NEWEST),
]
"""Each with its version of macOS, if any, and its newest Python."""


def pinned(requirements: str) -> set[str]:
    return {re.sub(r"[-_.]+", "-", name).lower() for name in re.findall(r"(?m)^([\w.-]+)==", requirements)}


def fault(constraints: Path, platform: str, macos: str, python: str) -> str:
    options = ["--quiet", "--extra=dev", "--only-binary=:all:", f"--constraint={constraints}"]
    options.append("--no-binary=ofxparse")  # It has no wheel, but is pure Python and needs no compiler.
    target = [f"--python={sys.executable}", f"--python-version={python}", f"--python-platform={platform}"]
    ended = subprocess.run(
        [find_uv_bin(), "pip", "compile", ROOT / "pyproject.toml", *options, *target],
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos},
        capture_output=True,
        encoding="utf-8",
    )
    if ended.returncode:
        return ended.stderr.strip()
    unpinned = pinned(ended.stdout) - pinned(constraints.read_text(encoding="utf-8"))
    return f"not pinned: {', '.join(sorted(unpinned))}" if unpinned else ""


def main(constraints: Path) -> bool:
    """True if any system fails."""
    faults = []
    for platform, macos, newest in SYSTEMS:
        for python in (OLDEST, newest):
            faults.append(fault(constraints, platform, macos, python))
            print(f"{platform:24}{macos:6}Python {python:8}{faults[-1] or 'resolves'}")
    return any(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "constraints.txt"))
