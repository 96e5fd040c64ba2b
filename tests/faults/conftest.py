import pytest

from tests.faults.stores import Cluster, Single


@pytest.fixture(scope="package")
def running_single(tmp_path_factory):
    with Single(tmp_path_factory.mktemp("single")) as store:
        yield store


@pytest.fixture(scope="package")
def running_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as store:
        yield store


@pytest.fixture
def single(running_single):
    return running_single.emptied()


@pytest.fixture
def cluster(running_cluster):
    return running_cluster.emptied()


@pytest.fixture(params=["single", "cluster"])
def store(request):
    return request.getfixturevalue(request.param)
