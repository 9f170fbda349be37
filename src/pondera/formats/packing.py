"""Gzipped model files."""

import gzip
import zlib
from io import BytesIO

from pondera.formats.base import LARGEST_FILE, FormatError

_MOST_PACKED = 1032  # times, which is all that gzip can shrink anything


def packed(data: bytes) -> bytes:
    """Return the same bytes for the same data, whenever it is saved."""
    return gzip.compress(data, compresslevel=6, mtime=0)


def unpacked(data: bytes) -> bytes:
    """Return the bytes of a file, whether or not it is gzipped."""
    # By content, because browsers unpack a download and leave its name.
    if not data.startswith(b"\x1f\x8b"):
        return data
    if LARGEST_FILE < int.from_bytes(data[-4:], "little") <= _MOST_PACKED * len(data):
        raise FormatError(  # by the size that it ends with, so that nothing need be unpacked
            f"it unpacks to more than the limit of {LARGEST_FILE >> 20} MiB, or the gzip data is "
            "damaged. Get a fresh copy, or use smaller tables."
        )
    parts, size = [], 0
    try:
        with gzip.GzipFile(fileobj=BytesIO(data)) as file:
            while size <= LARGEST_FILE and (part := file.read(2**22)):
                parts.append(part)
                size += len(part)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"the gzip data is damaged ({error}). Get a fresh copy.") from None
    if size > LARGEST_FILE:
        raise FormatError(f"it unpacks to more than the limit of {LARGEST_FILE >> 20} MiB.")
    return b"".join(parts)
