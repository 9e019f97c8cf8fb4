import pytest

from tests.panel.running import running


@pytest.fixture
def panel(site):
    with running(site) as panel:
        yield panel


@pytest.fixture
def enrolled(enrolled_site):
    with running(enrolled_site) as panel:
        yield panel
