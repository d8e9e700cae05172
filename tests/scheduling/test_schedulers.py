import os
import plistlib
import re
import shutil
import subprocess
import warnings
from xml.etree import ElementTree

import pytest

from engineer_brain.core.errors import RefusedError
from engineer_brain.operations.schedule import manage
from engineer_brain.scheduling.jobs import read_jobs
from engineer_brain.scheduling.schedulers import choose_scheduler
from engineer_brain.scheduling.schedulers.protocol import ask

ADD = ("schedule", "add", "sync", "--at", "9:05", "--days", "sun-tue")


@pytest.fixture(autouse=True)
def awkward_config(box, program, schedulers, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(program.parent))
    box.configure('workdays = ["sun", "mon", "tue"]')


def added(box):
    box.run(*ADD)
    [job], _ = read_jobs()
    return job


def test_systemd_accepts_the_units_and_reads_each_path_as_it_is(box, program, schedulers):
    if not shutil.which("systemd-analyze"):
        reason = "The units were NOT verified: systemd-analyze is not on your PATH."
        assert "CI" not in os.environ, reason
        warnings.warn(reason, stacklevel=1)
        pytest.skip(reason)
    job = added(box)
    units = shutil.copytree(program.parent / "systemd/user", box.root / "units")
    service, timer = sorted(units.iterdir())
    assert "OnCalendar=Mon,Tue,Sun 09:05\nPersistent=true" in timer.read_text()
    assert schedulers.calls()[-1] == f"systemctl --user enable --now {timer.name}"

    def verify(**env):
        env = os.environ | {"XDG_RUNTIME_DIR": str(box.root), "XDG_CONFIG_HOME": str(box.root)} | env
        command = ["systemd-analyze", "--user", "verify", "--man=no", service, timer]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    done = verify()
    assert done.returncode == 0, done.stderr
    assert "engineer-brain" not in done.stderr
    parsed = re.search(r"Command Line: (.*)", verify(SYSTEMD_LOG_LEVEL="debug").stdout)[1]
    words = subprocess.check_output(f"printf '%s\\n' {parsed}", shell=True, text=True)  # it is shown in shell quoting
    assert words.replace("$$", "$").splitlines()[3:] == job.command  # systemd undoes $$ only as it starts the command

    box.run("schedule", "remove", "sync")
    assert not list((program.parent / "systemd/user").iterdir())


def test_cron_serves_without_systemd_and_the_users_lines_stay(box, schedulers):
    schedulers.break_("systemctl")
    theirs = b"MAILTO=sam\r\n# caf\xe9\n\n0 1 * * * backup  "
    schedulers.crontab.write_bytes(theirs)
    added(box)
    job = added(box)
    begin, line, end, rest = schedulers.crontab.read_bytes().split(b"\n", 3)
    assert rest == theirs
    command = line.decode().removeprefix("5 * * * * ").removesuffix(" >/dev/null 2>&1")
    assert not re.search(r"(?<!\\)%|\\\\", command)
    printed = subprocess.check_output(command.replace("\\%", "%"), shell=True, text=True)
    assert printed.splitlines() == job.command[1:]

    schedulers.crontab.write_bytes(b"\n".join([begin, line, theirs]))
    assert "markers" in box.run("schedule", "remove", "sync", code=3).stderr
    schedulers.crontab.write_bytes(b"\n".join([begin, b"#" + line, end, theirs]))
    assert "not active in cron" in box.run("schedule", "list").stderr
    box.run("schedule", "remove", "sync")
    assert schedulers.crontab.read_bytes() == theirs


def test_a_crontab_that_cannot_be_read_is_not_replaced_and_no_job_is_left(box, schedulers):
    schedulers.break_("systemctl")
    schedulers.break_("crontab")
    assert "crontab failed: Permission denied" in box.run(*ADD, code=3).stderr
    assert "crontab -" not in schedulers.calls()
    assert read_jobs() == ([], [])


def test_the_launch_agent(box, schedulers, monkeypatch):
    monkeypatch.setattr(manage, "choose_scheduler", lambda: choose_scheduler("darwin"))
    job = added(box)
    [file] = (box.home / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(file.read_bytes())
    assert agent["ProgramArguments"] == job.command
    assert agent["StartCalendarInterval"] == [{"Weekday": day, "Hour": 9, "Minute": 5} for day in (1, 2, 0)]
    assert schedulers.calls()[-1] == f"launchctl bootstrap gui/{os.getuid()} {file}"

    schedulers.break_("launchctl")
    box.run("schedule", "add", "sync", "--at", "11:00", code=3)
    assert plistlib.loads(file.read_bytes()) == agent
    assert read_jobs() == ([job], [])
    box.run("schedule", "remove", "sync")
    assert not file.exists()


def test_the_windows_task(box, program, schedulers, monkeypatch):
    monkeypatch.setattr(manage, "choose_scheduler", lambda: choose_scheduler("win32"))
    job = added(box)
    task = ElementTree.parse(job.folder / "task.xml")
    assert task.findtext(".//{*}Command") == f'"{program}"'
    assert task.findtext(".//{*}Arguments") == subprocess.list2cmdline(job.command[1:])
    assert task.findtext(".//{*}StartBoundary").endswith("T09:05:00")
    assert [day.tag.split("}")[1] for day in task.find(".//{*}DaysOfWeek")] == ["Monday", "Tuesday", "Sunday"]
    assert task.findtext(".//{*}StartWhenAvailable") == "true"
    box.run("schedule", "remove", "sync")
    assert schedulers.calls()[-1] == f"schtasks /delete /tn engineer-brain-{job.id} /f"

    monkeypatch.setenv("XDG_CONFIG_HOME", str(box.home / "%home%"))
    assert "would expand %home%" in box.run(*ADD, code=3).stderr


def test_a_schedulers_command_in_the_current_folder_is_never_run(schedulers, monkeypatch):
    monkeypatch.chdir(schedulers.folder)
    monkeypatch.setenv("PATH", ".")  # as Windows has it, unasked
    with pytest.raises(RefusedError, match="schtasks is not on your PATH"):
        ask("schtasks", "/query")
