"""The `uwdash` command, as a process of its own."""

import json
import subprocess
import sys


def uwdash(*arguments, **options):
    command = [sys.executable, "-m", "uwdash", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **{"input": ""} | options)


def succeed(*arguments, **options):
    result = uwdash(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def as_json(*arguments):
    return json.loads(succeed(*arguments, "--json"))
