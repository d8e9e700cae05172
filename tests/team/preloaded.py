"""What `forked` does once for all its processes: the imports, and the reading of the API's docstrings."""

import gc
import inspect
from functools import cache

import httpx  # noqa: F401
import psycopg  # noqa: F401
import pytest  # noqa: F401 - each child imports the main module again

import engineer_brain.cli.main
import engineer_brain.cli.team.app
import engineer_brain.cli.team.commands
import engineer_brain.team.server.lifecycle  # noqa: F401
from engineer_brain.team.server.app import create_app
from engineer_brain.team.server.options import read_options
from engineer_brain.team.server.routes import Replica

inspect.getsourcelines = cache(inspect.getsourcelines)  # pydantic has it parse all of wire.py for each record
create_app(Replica(read_options(), None, None, None))
gc.freeze()
gc.set_threshold(50_000)
