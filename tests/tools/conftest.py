"""Certificates and their documents, made by the `probcert` on the PATH, and a browser."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, sync_playwright

PROJECT = Path(__file__).parents[2]
NAMES = [path.stem for path in sorted(PROJECT.glob("certificates/*.claim"))]


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("documents")
    run = subprocess.run(
        ["probcert", "prove", "-q", PROJECT / "tests/documents/awkward.claim", "-o", folder], check=False
    )
    assert run.returncode == 1
    for certificate in PROJECT.glob("certificates/*.cert.json"):
        (folder / certificate.name).symlink_to(certificate)
    return folder


@pytest.fixture(params=["awkward", *NAMES])
def name(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="session")
def show(folder: Path) -> Callable[[str, str], Path]:
    def show(name: str, ending: str) -> Path:
        document = folder / f"{name}.{ending}"
        subprocess.run(["probcert", "show", folder / f"{name}.cert.json", "-o", document], check=False)
        assert document.exists()
        return document

    return show
