import pytest


@pytest.fixture
def contents():
    """The visible files under a folder, by their relative names."""

    def read(folder):
        paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in paths.items() if "/." not in f"/{name}"}

    return read
