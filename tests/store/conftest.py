import shutil

import pytest
from writer_helpers import write_inputs, write_stub_page

from energy_tune.report import page


@pytest.fixture(scope="session")
def _inputs(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page, "write_page", write_stub_page)
        write_inputs(directory := tmp_path_factory.mktemp("writer") / "inputs")
    return directory


@pytest.fixture
def inputs(_inputs, tmp_path, monkeypatch):
    """The working directory holds `inputs`, with the files and studies that the writer's cases read."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(_inputs, tmp_path / "inputs")


@pytest.fixture
def stub_pages(monkeypatch):
    monkeypatch.setattr(page, "write_page", write_stub_page)
