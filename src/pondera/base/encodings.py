"""Which encoding a file is in, where its format does not say."""

from collections.abc import Iterable

import chardet

_USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")


def encoding_of(data: bytes, others: Iterable[str] = ()) -> str | None:
    """Return a form of Unicode, Windows-1252 or one of `others`. None if it is no text.

    >>> encoding_of("Größe".encode()), encoding_of("Größe".encode("cp1252"))
    ('utf-8', 'cp1252')
    """
    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=(*_USUAL, *others),
        compat_names=False,
    )["encoding"]
