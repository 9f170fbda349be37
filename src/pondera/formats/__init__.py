"""The formats of model files, by extension. `saving` and `pondera.loading` use them."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from pondera.base.errors import PonderaError
from pondera.formats.base import FormatError

# Each module has `read(data: bytes, beside: Beside) -> Model` and `write(model) -> Written`.
FORMATS = {
    ".toml": "native",
    ".bif": "bif",
    ".pgmx": "pgmx",
    ".net": "hugin",
    ".oobn": "hugin.oobn",
    ".elv": "elvira",
    ".xdsl": "genie",
    ".dne": "netica",
    ".xml": "xmlbif",
    ".bifxml": "xmlbif",
    ".xmlbif": "xmlbif",
    ".uai": "uai",
    ".dot": "dot",
}
WRITE_ONLY = (".dot",)
_UNREAD = {
    ".xbn": "Microsoft's XBN format. Export it from the program that made it, as .net or .xdsl.",
    ".neta": "Netica's binary format. In Netica, save it as .dne.",
    ".hkb": "Hugin's binary format. In Hugin, save it as .net.",
    ".dsl": "GeNIe's old format. In GeNIe, save it as .xdsl.",
}


@contextmanager
def blaming_file(path: Path) -> Iterator[None]:
    """Open any error with the file's name, and its line if that is known."""
    try:
        yield
    except PonderaError as error:
        line = error.line if isinstance(error, FormatError) else None
        raise FormatError(f"{path}{f', line {line}' if line else ''}: {error}", line) from None


def format_of(path: Path) -> ModuleType:
    return import_module(f"pondera.formats.{format_name(path)}")


def is_native(path: Path) -> bool:
    return format_name(path) == "native"


def format_name(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _UNREAD:
        raise PonderaError(f"{path}: Pondera neither reads nor writes {_UNREAD[suffix]}")
    if suffix not in FORMATS:
        endings = ", ".join(map(repr, FORMATS))
        raise PonderaError(f"{path}: a model file's name must end in one of {endings}.")
    return FORMATS[suffix]
