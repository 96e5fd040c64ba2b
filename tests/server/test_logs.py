import pytest
from structlog.testing import capture_logs

from hotcold_server.logs import log_loop_error


def test_a_broken_connection_is_an_error_only_if_it_escaped_from_our_code():
    with pytest.raises(BrokenPipeError) as escaped:
        raise BrokenPipeError
    with capture_logs() as lines:
        for error in (BrokenPipeError(), escaped.value, None):
            log_loop_error(None, {"exception": error})
    assert [line["exc_info"] for line in lines] == [escaped.value, None]
