"""The name of this process's time zone."""

import os
import re
from pathlib import Path

import tzlocal


def zone_name() -> str:
    name = os.environ.get("TZ", "").removeprefix(":")
    if fixed := re.fullmatch(r"(?:[A-Za-z]{3,}|<[-+\w]+>)([-+]?\d\d?)(?::00)?", name):
        return f"Etc/GMT{int(fixed[1]):+d}"  # POSIX, as in CST-8, counts westwards too.
    # tzlocal passes over a TZ that it cannot read.
    return name if name and not Path(name).is_absolute() else tzlocal.get_localzone_name() or "UTC"
