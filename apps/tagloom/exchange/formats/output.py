"""Where a writer puts its files: one stream, or a zip archive."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from tagloom.projects.vocabulary import Vocabulary


@dataclass
class Output:
    target: IO[bytes] | zipfile.ZipFile
    vocabulary: Vocabulary
    answers: bool = False  # each person's, in place of the results
    machine: bool = False
    split: bool = False
    video: bool = False

    @contextmanager
    def file(self, name: str) -> Iterator[IO[bytes]]:
        """A file that may stay open while others are added."""
        if not isinstance(self.target, zipfile.ZipFile):
            yield self.target
            return
        with TemporaryFile() as spool:
            yield spool
            spool.seek(0)
            self.copy(name, spool, compress=True)

    def write(self, name: str, content: bytes) -> None:
        assert isinstance(self.target, zipfile.ZipFile)
        self.target.writestr(_entry(name, compress=False), content)

    def copy(self, name: str, content: IO[bytes], *, compress: bool = False) -> None:
        assert isinstance(self.target, zipfile.ZipFile)
        with self.target.open(_entry(name, compress), "w", force_zip64=True) as member:
            shutil.copyfileobj(content, member)

    @property
    def is_archive(self) -> bool:
        return isinstance(self.target, zipfile.ZipFile)

    @property
    def names(self) -> list[str]:
        return [self.vocabulary.names[column] for column in self.vocabulary.columns_in_use()]

    def lineage(self, name: str) -> list[str]:
        """From the tag's top ancestor down to itself."""
        if name not in self.vocabulary:  # created while the export runs
            return [name]
        above = self.vocabulary.rules.ancestors(self.vocabulary.id_of(name))
        return [*reversed([self.vocabulary.names_by_id[tag_id] for tag_id in above]), name]


def _entry(name: str, compress: bool) -> zipfile.ZipInfo:
    """With no date, so that the same content has the same checksum."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    entry.external_attr = 0o100644 << 16
    return entry
