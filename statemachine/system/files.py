"""Writing a file whole, or leaving it as it was."""

import errno
import os
import re
import stat
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    try:
        found = status_of(path)
        if found and (not stat.S_ISREG(found.st_mode) or names_descriptor(path)):
            with path.open("ab") as stream:
                stream.write(data)
        elif (found and found.st_nlink > 1) or not _replace(path.resolve(), data, found):
            _overwrite(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def status_of(path: Path) -> os.stat_result | None:
    with suppress(FileNotFoundError):
        return path.stat()
    return None


def names_descriptor(path: Path) -> bool:
    return bool(re.fullmatch(r"/dev/std\w+|/(dev|proc/\w+)/fd/\d+", os.path.abspath(path)))


def _replace(target: Path, data: bytes, old: os.stat_result | None) -> bool:
    """False if the old file cannot be swapped: its folder or its owner is not ours, or it is a mount."""
    draft = target.with_name(f".lastword-{os.urandom(6).hex()}")
    try:
        with open(
            draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)
        ) as file:
            if old:
                if hasattr(os, "chown"):
                    os.chown(draft, old.st_uid, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if old and error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY, errno.EROFS, errno.EINVAL):
            return False
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
    return True


def _overwrite(path: Path, data: bytes) -> None:
    """Grows the file first, so that a full disk shows before any old byte is lost."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(data[size:])
    except OSError:
        os.truncate(path, size)
        raise
    with path.open("r+b") as file:
        file.write(data[:size])
        file.truncate(len(data))
