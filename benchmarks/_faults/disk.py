"""A folder in which writes can be made to fail, while the machine's own disk is left alone."""

import errno
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

MEGABYTE = 2**20
ROOMY = 2048 * MEGABYTE  # a tmpfs takes memory only for what it holds


class SmallDisk:
    method = "a full tmpfs (ENOSPC)"

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fill(self, writers: Iterable[int]) -> None:
        # Shrinking it comes first, and fails on anything but a mount of its own.
        self._resize(shutil.disk_usage(self.folder).used + 40 * MEGABYTE)
        with (self.folder / "filler").open("wb", buffering=0) as filler:
            try:
                for _ in range(shutil.disk_usage(self.folder).total // MEGABYTE + 1):
                    filler.write(bytes(MEGABYTE))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self, writers: Iterable[int]) -> None:
        (self.folder / "filler").unlink()
        self._resize(ROOMY)

    def _resize(self, size: int) -> None:
        subprocess.run(["mount", "-o", f"remount,size={size}", self.folder], check=True)


class LimitedWriters:
    method = "a limit on the writers' file size (EFBIG), since mounting a tmpfs was refused"

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fill(self, writers: Iterable[int]) -> None:
        self._limit(writers, "0")

    def free(self, writers: Iterable[int]) -> None:
        self._limit(writers, "unlimited")

    def _limit(self, writers: Iterable[int], size: str) -> None:
        owner = self.folder.stat().st_uid  # PostgreSQL may run as a user of its own
        for pid in writers:
            command = ["prlimit", f"--pid={pid}", f"--fsize={size}:"]
            done = subprocess.run(command, user=owner, capture_output=True, text=True)
            if done.returncode and Path(f"/proc/{pid}").exists():
                raise RuntimeError(f"{command} failed:\n{done.stderr}")


Disk = SmallDisk | LimitedWriters


@contextmanager
def scratch_disk() -> Iterator[Disk]:
    with tempfile.TemporaryDirectory(prefix="relylab-disk-") as name:
        if not _mount(name):
            yield LimitedWriters(Path(name))
            return
        try:
            yield SmallDisk(Path(name))
        finally:
            subprocess.run(["umount", "--lazy", name], check=True)


def _mount(folder: str) -> bool:
    command = ["mount", "-t", "tmpfs", "-o", f"size={ROOMY},mode=700", "tmpfs", folder]
    return subprocess.run(command, capture_output=True).returncode == 0
