"""Where the pages and the demo lie: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_HOME = _PACKAGE if (_PACKAGE / "pages").is_dir() else _PACKAGE.parent

PAGES = _HOME / "pages"
DEMO_DATA = _HOME / "data"
