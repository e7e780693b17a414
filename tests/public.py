"""Public files that other projects published. They are not part of this one, so tests skip without them."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def public_file(name):
    if not DATA.is_dir():
        pytest.skip("the public test data is not beside this checkout")
    return DATA / name
