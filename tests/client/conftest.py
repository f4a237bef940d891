import pytest

from brainhost.client import Client
from tests.client.scripted_host import ScriptedHost


@pytest.fixture
def host():
    scripted = ScriptedHost()
    with Client(scripted.endpoint, seed=7, token="sesame") as scripted.client:
        yield scripted
    scripted.close()


@pytest.fixture
def client(host):
    return host.client
