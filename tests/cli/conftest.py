import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytest.register_assert_rewrite("support")

from support import EXAMPLE, many_rows, run  # noqa: E402


@pytest.fixture
def ledger(tmp_path):
    """Saves text or bytes, and returns the path."""

    def save(content):
        path = tmp_path / "ledger.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def parquet(tmp_path):
    """Saves a dictionary of columns, and returns the path."""

    def save(columns, **options):
        path = tmp_path / "ledger.parquet"
        pq.write_table(pa.table(columns), path, **options)
        return path

    return save


@pytest.fixture(scope="session")
def rows():
    return many_rows()


@pytest.fixture(scope="session")
def _gpu():
    done = run("total", EXAMPLE, "--amount", "amount", "--device", "gpu")
    if done.stderr.startswith(b"crossfoot: --device gpu:"):
        stop = pytest.fail if os.environ.get("CROSSFOOT_REQUIRE_GPU") == "1" else pytest.skip
        stop(done.stderr.decode().strip())
