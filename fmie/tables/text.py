"""A user's file as bytes or text, and the words for a place in it."""

import gzip
import zlib
from pathlib import Path

from fmie.support.errors import InputError

MAX_FILE_BYTES = 10**9


def problem(path: Path, line: int, message: str) -> InputError:
    """The error for a line of a file."""
    return InputError(f"{path}, line {line}: {message}")


def quoted(text: object) -> str:
    """A value from a file, short enough for a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def read_bytes(path: Path) -> bytes:
    """The whole file, unzipped if its name ends in .gz."""
    too_large = InputError(f"{path} holds more than the limit of 1 GB. Split it, or keep fewer columns.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path} is not a complete gzip file ({error}). Copy or compress it again."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise too_large
    if not data:
        raise problem(path, 1, "the file is empty. Export it again.")
    return data


def read_text(path: Path, encoding: str) -> str:
    """The whole file, without a byte-order mark and with every line ended by a line feed."""
    remedy = 'Save the file as UTF-8, or set encoding (often "cp1252" or "utf-16" on Windows).'
    data = read_bytes(path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise problem(path, line, f"this is not {encoding} text. {remedy}") from None
    del data
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if (nul := text.find("\0")) >= 0:
        raise problem(path, text.count("\n", 0, nul) + 1, f"a NUL character is not text. {remedy}")
    return text
