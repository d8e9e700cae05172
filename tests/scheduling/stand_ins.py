"""Stand-ins for the four schedulers' commands, first on the PATH."""

import os

_SCRIPT = """#!/bin/sh
here=${0%/*} name=${0##*/}
echo "$name $*" >> "$here/calls"
if [ -e "$here/$name.broken" ]; then echo "Permission denied" >&2; exit 1; fi
case "$name $1" in
    "crontab -l") cat "$here/table" 2>/dev/null || { echo "no crontab for sam" >&2; exit 1; } ;;
    "crontab -") cat > "$here/table" ;;
esac
"""


class StandInSchedulers:
    def __init__(self, box, broken=()):
        self.folder = box.root / "schedulers"
        self.folder.mkdir()
        self.crontab = self.folder / "table"
        for name in ("systemctl", "crontab", "launchctl", "schtasks"):
            (self.folder / name).write_text(_SCRIPT)
            (self.folder / name).chmod(0o755)
        for name in broken:
            self.break_(name)
        os.environ["PATH"] = f"{self.folder}{os.pathsep}{os.environ['PATH']}"

    def break_(self, name):
        (self.folder / f"{name}.broken").touch()

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()
