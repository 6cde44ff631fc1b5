import hashlib
import io
import shutil
import tarfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import c2t
from c2t import C2TError
from c2t.corpora import CORPORA, Corpus, Download, fetch

CONTENT = b'{"name": "Zizzi", "text": "Zizzi."}\n'


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder, and its address on a loopback server, which also holds the corpus "toy"."""
    folder = tmp_path / "served"
    (folder / "toy").mkdir(parents=True)
    (folder / "toy" / "a.jsonl").write_bytes(CONTENT)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        file = Download("a.jsonl", f"{url}/toy/a.jsonl", hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setitem(CORPORA, "toy", Corpus("Nobody", [file]))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder, url
        server.shutdown()


def test_a_corpus_is_downloaded_once_and_again_if_damaged(served, tmp_path):
    [path] = fetch("toy", tmp_path / "cache")
    path.write_bytes(b"damaged")
    assert fetch("toy", tmp_path / "cache")[0].read_bytes() == CONTENT
    shutil.rmtree(served[0] / "toy")
    assert fetch("toy", tmp_path / "cache") == [path]


def test_a_wrong_or_missing_file_leaves_nothing_in_the_cache(served, tmp_path):
    (served[0] / "toy" / "a.jsonl").write_bytes(b"other")
    with pytest.raises(C2TError, match="does not have the checksum"):
        fetch("toy", tmp_path / "cache")
    with pytest.raises(C2TError, match="status 404"):
        fetch("toy", tmp_path / "cache", f"{served[1]}/elsewhere")
    assert not any((tmp_path / "cache" / "toy").iterdir())


def test_an_archive_is_unpacked_inside_the_cache_only(served, tmp_path, caplog):
    def publish(member):
        (served[0] / "rotowire").mkdir(exist_ok=True)
        with tarfile.open(served[0] / "rotowire" / "rotowire.tar.bz2", "w:bz2") as archive:
            info = tarfile.TarInfo(member)
            info.size = len(CONTENT)
            archive.addfile(info, io.BytesIO(CONTENT))

    publish("../../outside.json")
    with pytest.raises(C2TError, match="could not be unpacked"):
        fetch("rotowire", tmp_path / "cache", served[1])
    assert not list(tmp_path.rglob("outside.json"))
    publish("rotowire/train.json")
    [path] = fetch("rotowire", tmp_path / "cache", served[1])
    assert (path.name, c2t.read(path)[0].text) == ("train.json", ["Zizzi."])
    assert "no checksum is known" in caplog.text


@pytest.mark.parametrize(("name", "files"), [("atis", 3), ("robocup", 8)])
def test_the_checksums_are_those_of_the_public_files(served, corpora, tmp_path, cli, name, files):
    (served[0] / name).symlink_to(corpora / name)
    done = cli("data", "fetch", name, "--cache", tmp_path / "cache", "--mirror", served[1])
    assert len(done.stdout.splitlines()) == files


def test_an_unknown_corpus_is_named():
    with pytest.raises(C2TError, match="did you mean 'atis'"):
        fetch("atsi")
