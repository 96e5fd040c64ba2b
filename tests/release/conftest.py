import os

import pytest

from tests.release.installs import install_release


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    # Under xdist each worker has a folder of its own, inside the folder of the whole run.
    shared = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    return install_release(shared / "released")
