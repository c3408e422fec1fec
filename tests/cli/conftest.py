import pytest

pytest.register_assert_rewrite("support")

from support import many_rows  # noqa: E402


@pytest.fixture
def ledger(tmp_path):
    """Saves text or bytes, and returns the path."""

    def save(content):
        path = tmp_path / "ledger.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def rows():
    return many_rows()
