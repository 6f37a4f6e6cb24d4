from contextlib import closing

import pytest

from tests.metrics.scrapes import SCENARIO, Run


@pytest.fixture
def run():
    with closing(Run(SCENARIO)) as run:
        yield run
