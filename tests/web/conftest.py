import re
import shutil
from contextlib import ExitStack

import pytest
from support.home import ROOT


@pytest.fixture
def serve(home):
    """Starts reception_web.py beside a lone copy of the desk, and gives its address."""
    shutil.copy(ROOT / "reception_web.py", home.path)
    with ExitStack() as running:

        def start(**env):
            process = running.enter_context(home.start("reception_web.py", "--porta", 0, env=env))
            running.callback(process.kill)
            printed = process.stdout.readline()
            assert printed, process.stderr.read()
            return re.search(r"http://\S+", printed)[0]

        yield start
