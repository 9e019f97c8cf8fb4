import json
from types import SimpleNamespace

import pytest

from accessctl.cli.app import run


@pytest.fixture
def cli(capsys):
    def cli(*arguments):
        with pytest.raises(SystemExit) as ending:
            run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        rows = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(code=ending.value.code or 0, out=out, err=err, rows=rows)

    return cli
