import pytest

from tests.protocol.terminal.transcripts import FOLDER, TRANSCRIPTS


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_the_wording_is_that_of_the_transcript(name):
    """If the change was meant, run `python -m tests.protocol.terminal.transcripts`."""
    assert TRANSCRIPTS[name]() == (FOLDER / name).read_text("utf-8")
