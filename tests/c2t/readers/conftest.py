import pytest

import c2t


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Write some content to a file of that name, and read its examples."""
    folder = tmp_path_factory.mktemp("files")

    def run(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return c2t.read(folder / name, **options)

    return run
