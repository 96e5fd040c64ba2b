import subprocess
import sys

from tests.docs.pages import fenced, page

PAGE = page("tutorial.md")


def test_the_tutorial_prints_what_it_shows():
    program = "\n\n".join(fenced(PAGE, "python"))
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", *fenced(PAGE, "text"))
