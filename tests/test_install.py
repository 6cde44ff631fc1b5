"""The committed tree, installed as users install it. Slow, and it needs a package index: `make test-install`.

The three forms take turns in one fresh environment, so that torch is installed once.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
# Root may write to read-only files, unless it gives that right up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def forms(clone):
    run(sys.executable, "-m", "build", cwd=clone)
    return {
        "wheel": next(clone.glob("dist/*.whl")),
        "sdist": next(clone.glob("dist/*.gz")),
        "git": f"git+file://{clone}",
    }


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "sdist", "git"])
def installed(request, forms, environment):
    """The `c2t` of a read-only environment without extras."""
    run(environment / "bin/pip", "uninstall", "--yes", "c2t")
    run(environment / "bin/pip", "install", "--constraint", ROOT / "constraints.txt", forms[request.param])
    run("chmod", "-R", "a-w", environment)
    yield environment / "bin/c2t"
    run("chmod", "-R", "u+w", environment)


@pytest.fixture
def c2t(installed, tmp_path):
    """Run it from an empty folder, for a user with an empty home."""
    (tmp_path / "home").mkdir()
    options = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"], "HOME": tmp_path / "home"}}
    return lambda words, status=0: run(*UNPRIVILEGED, installed, *words.split(), status=status, **options)


def test_every_file_is_installed_and_every_module_imports(installed, environment, clone):
    packages = next(environment.glob("lib/*/site-packages"))
    listed = run("git", "ls-files", "c2t", "decoders", "grammars", "neural", cwd=clone)
    assert [name for name in listed.stdout.splitlines() if not (packages / name).exists()] == []
    sources = [name for name in listed.stdout.splitlines() if name.endswith(".py") and "__main__" not in name]
    modules = [name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in sources]
    run(environment / "bin/python", "-c", f"import {', '.join(modules)}", cwd=environment)


def test_the_demo_runs_and_keeps_its_compiled_code_in_the_users_cache(c2t, tmp_path):
    assert "Generated text" in c2t("demo --out demo").stdout
    assert list(tmp_path.glob("home/.cache/numba/*/*.nbi"))
    assert "BLEU" in c2t("compare --model demo/model demo/test.jsonl --out page.html").stdout

    message = c2t("decode --model demo/model demo/test.jsonl --scheduler tcp://127.0.0.1:8786", status=1).stderr
    assert "pip install distributed" in message


def test_with_nowhere_to_keep_compiled_code_the_message_says_what_to_set(c2t, tmp_path):
    (tmp_path / "home").chmod(0o555)
    assert c2t("demo", status=1).stderr.endswith("set NUMBA_CACHE_DIR to a folder that you can write to\n")
