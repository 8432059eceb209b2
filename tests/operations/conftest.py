import pytest

from tests.support import servers


@pytest.fixture(autouse=True)
def model_and_log(tiny_siglip, tmp_path):
    """pytest shows the servers' log beside a failure."""
    yield
    for log in tmp_path.glob("tagloom*.log"):
        print(log.read_text()[-6000:])


@pytest.fixture
def postgresql(tmp_path):
    with servers.postgresql(tmp_path) as server:
        yield server


@pytest.fixture
def redis(tmp_path):
    with servers.redis(tmp_path) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgresql").url if request.param == "postgresql" else ""
