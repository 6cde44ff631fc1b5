"""The public corpora, and their download."""

import shutil
import tarfile
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import BadZipFile

import pooch
import requests

from c2t.errors import C2TError, suggestion
from c2t.progress import log, progress

_GITHUB = "https://raw.githubusercontent.com"
_SECONDS = 30  # that a server may stay silent


class Download(NamedTuple):
    """One file of a corpus."""

    name: str  # under the corpus's folder, here and on a mirror
    url: str
    sha256: str | None  # None where the publisher's file has no known checksum


class Corpus(NamedTuple):
    """A corpus, with the credit that a user of it owes."""

    credit: str
    files: list[Download]


_ATIS = f"{_GITHUB}/sinantie/Generator/18edec2286dffb5af049c87893185bd755abf637/datasets/atis"
_ROBOCUP = f"{_GITHUB}/jacobandreas/instructions/db989222ff1f2785594c008ec8da3a92b26e9678/data/robocup/data-en"
_E2E = f"{_GITHUB}/tuetschek/e2e-dataset/ab0d967dd5729ce455ef14ba9ffafc456a335264"
_ROBOCUP_FILES = {
    "gold/2001final-gold": "fe55c849ac31300c8d28962a75d1d93544e4121917c251118923f54b02e6f6a8",
    "gold/2002final-gold": "8e9d7b7dfd65b607dad2d92d1aee1c3158ff9aaac3b19e86bd08b07333a5810c",
    "gold/2003final-gold": "5115e5dbc28d73f1a193d2a3e82f0312940b39d519def03698ea45b2bd7d86a6",
    "gold/2004final-gold": "0affcc188639a31987b4d84e2b55b036dfcdef65e3ad99b593fe3e803c92461f",
    "training/2001final-train": "5a9eefb775413c4e4a226038c588844643a77df6ca3efe0f6d377490737ca9e8",
    "training/2002final-train": "788defc752d5e5bad1e410244bd765e67fa1a44eb65fc8f90cc52daaa420fba8",
    "training/2003final-train": "c590a98ced3e5cff0f9c46c32924b2245479ef6d7fa4d6ad56be8ed2825d311f",
    "training/2004final-train": "91cb2f12b0ce0c490a25a7a859e5085594a59bdf97368f428087a1c7020adc65",
}
_E2E_FILES = {
    "trainset.csv": "f27d48df45815288ab15619d47a79028c300fbb7f42e373668aba0b98c1d57c6",
    "devset.csv": "fc26b78cdb849c80545f513b223d1e051138b43882eeb79e3eb153e689c864f9",
    "testset_w_refs.csv": "edc8db685e39bb9824d5bd70c18b1c9b0412d14b527aa960e2d1c8251ee15ccd",
}
CORPORA = {
    "atis": Corpus(
        "Zettlemoyer and Collins 2007, as records by Konstas",
        [
            Download(
                "train.txt",
                f"{_ATIS}/atis5000.sents.full",
                "4d6f79d468f10ee2e0a9817adf56ae483d61070caa7ce0123db240ccd5d88405",
            ),
            Download(
                "train.tagged.txt",
                f"{_ATIS}/atis5000.sents.full.tagged.CDnumbers",
                "868357df71fded6967b149a2817727f17308168d490c4510bf1c42065db07e64",
            ),
            Download(
                "test.txt", f"{_ATIS}/atis-test.txt", "ac30a6dd5b0a2afc9a851060ce5b803097d5b861fc9a3f05a080d61db6687470"
            ),
        ],
    ),
    "e2e": Corpus(
        "Novikova, Dušek and Rieser 2017, CC BY-SA 4.0",
        [Download(name, f"{_E2E}/{name}", sha256) for name, sha256 in _E2E_FILES.items()],
    ),
    "robocup": Corpus(
        "Chen and Mooney 2008",
        [Download(name, f"{_ROBOCUP}/{name}", sha256) for name, sha256 in _ROBOCUP_FILES.items()],
    ),
    "rotowire": Corpus(
        "Wiseman, Shieber and Rush 2017",
        [Download("rotowire.tar.bz2", f"{_GITHUB}/harvardnlp/boxscore-data/master/rotowire.tar.bz2", None)],
    ),
    "weathergov": Corpus(
        "Liang, Jordan and Klein 2009",
        [Download("weather-data.zip", "https://cs.stanford.edu/~pliang/data/weather-data.zip", None)],
    ),
}


def fetch(name: str, cache: str | PathLike[str] | None = None, mirror: str | None = None) -> list[Path]:
    """The files of a corpus, downloaded unless the cache holds them; a mirror serves them as `name/file`."""
    if name not in CORPORA:
        raise C2TError(f"unknown corpus {name!r}{suggestion(name, CORPORA)}; the corpora are {', '.join(CORPORA)}")
    folder = Path(cache or pooch.os_cache("c2t")) / name
    pooch.get_logger().setLevel("ERROR")
    paths = []
    for file in CORPORA[name].files:
        url = f"{mirror.rstrip('/')}/{name}/{file.name}" if mirror else file.url
        path = _retrieved(url, folder / file.name, file.sha256)
        paths += _unpacked(path) if path.suffix in (".zip", ".bz2") else [path]
    log.info("%s: %s", name, CORPORA[name].credit)
    return paths


def _retrieved(url: str, path: Path, sha256: str | None) -> Path:
    """Pooch downloads aside and checks the sum, so the cache never holds part of a file."""
    new = not path.exists()
    try:
        with progress(path.name, 1) as advance:
            downloader = pooch.HTTPDownloader(_Bar(advance), 1 << 16, timeout=_SECONDS)
            pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader)
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"status {error.response.status_code}"
        raise C2TError(f"{url} could not be downloaded ({cause}); try again, or use --mirror") from None
    except ValueError:
        raise C2TError(f"{url} does not have the checksum of {path.name}, and was not kept") from None
    if new and not sha256:
        log.warning("no checksum is known for %s; this one has the SHA-256 %s", path.name, pooch.file_hash(str(path)))
    return path


def _unpacked(archive: Path) -> list[Path]:
    """The JSON files of an archive, or else the folder that it is unpacked into."""
    target = archive.with_name("files")
    if not target.exists():
        with TemporaryDirectory(dir=archive.parent) as scratch:
            aside = Path(scratch) / "files"
            try:
                shutil.unpack_archive(archive, aside, filter=None if archive.suffix == ".zip" else "data")
            except (shutil.ReadError, tarfile.TarError, BadZipFile, EOFError) as error:
                archive.unlink()
                raise C2TError(f"{archive.name} could not be unpacked, and was not kept: {error}") from None
            aside.rename(target)
    return sorted(target.glob("*/*.json")) or [target]


class _Bar:
    """What pooch expects of a progress bar."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        self.total = 0
        self._advance = advance

    def update(self, size: int) -> None:
        self._advance(size / self.total if self.total else 0)

    def reset(self) -> None:
        """The bar is shown and removed by `progress`."""

    close = reset
