import os
import subprocess

import pytest
from desktop import Desktop


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screen")
    answer, question = os.pipe()
    command = ["Xvfb", "-displayfd", str(question), "-nolisten", "tcp", "-noreset"]
    command += ["-screen", "0", "1280x760x24", "-fbdir", str(folder)]
    with subprocess.Popen(command, pass_fds=[question]) as server, open(answer) as numbers:
        os.close(question)
        try:
            number = numbers.readline().strip()
            assert number, "Xvfb did not start"
            yield Desktop(":" + number, folder)
        finally:
            server.terminate()
