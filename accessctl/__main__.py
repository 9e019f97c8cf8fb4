"""Prepares the process, and runs the command line."""

import gc
import os
import sys

_ENVIRONMENT = {
    # A face is too small a job to share between cores, and idle worker threads spin.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENCV_LOG_LEVEL": "SILENT",
}


def collect_garbage_seldom() -> None:
    """Imports and large queries make many objects and no garbage, and each collection stops every thread."""
    gc.set_threshold(100_000)


def main() -> None:
    os.umask(0o077)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    collect_garbage_seldom()
    try:
        from accessctl.cli.app import run

        run(sys.argv[1:])
    finally:
        gc.freeze()  # Nor is there any use in searching them for garbage on the way out.


if __name__ == "__main__":
    main()
