"""Finds the files that come with accessctl: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
CONFIG = _ROOT / "config.toml"
