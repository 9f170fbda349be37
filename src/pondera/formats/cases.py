"""A model's stored cases in a file of their own. Its extension picks the format."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType

from pondera.base.errors import PonderaError, listing
from pondera.base.files import read_bytes, replacing
from pondera.formats import blaming_file
from pondera.formats.base import LARGEST_FILE
from pondera.model import Model
from pondera.model.rearranging import free_name

# Each module has `read_cases(data, model) -> {name: findings}` and `write_cases(model) -> str`.
# Any other extension means a native file without nodes.
CASE_FORMATS = {
    ".toml": "native",
    ".evi": "elvira.evidence",
    ".evid": "uai.evidence",
}


def save_cases(model: Model, path: str | PathLike[str]) -> None:
    """Write a model's stored cases, and nothing else of it, as TOML or another tool's evidence."""
    data = encoded_cases(model, Path(path).suffix)
    with replacing(Path(path)) as file:
        file.write(data)


def load_cases(model: Model, path: str | PathLike[str]) -> list[str]:
    """Add the cases in a file to a model, and return their names there.

    One whose name is taken by other findings gets a new name, so nothing is replaced.
    """
    return add_cases(model, read_bytes(Path(path), LARGEST_FILE), Path(path))


def encoded_cases(model: Model, suffix: str = ".toml") -> bytes:
    if not model.cases:
        raise PonderaError("the model has no stored cases. Enter some findings first.")
    if model.interventions and not _is_native(suffix):
        raise PonderaError(
            f"a {suffix} file cannot hold the interventions of {listing(model.interventions)}. "
            "Save the cases as .toml."
        )
    text: str = _format_of(suffix).write_cases(model)
    return text.encode()


def add_cases(model: Model, data: bytes, path: Path) -> list[str]:
    """Do what `load_cases` does, with the bytes of a file of this name."""
    with blaming_file(path):
        reader = _format_of(path.suffix)
        cases = reader.read_cases(data, model)
        forced = reader.read_interventions(data, model) if _is_native(path.suffix) else {}
    stored, set_before, names = model.cases, model.interventions, []
    taken = {*stored, *cases}
    for name, findings in cases.items():
        old, do = (stored.get(name, {}), set_before.get(name, {})), forced.get(name, {})
        is_free = not any(old) or old == (findings, do)
        names.append(name if is_free else free_name(name, taken))
        taken.add(names[-1])
        model.set_case(names[-1], findings)
        model.set_interventions(names[-1], do)
    return names


def _is_native(suffix: str) -> bool:
    return CASE_FORMATS.get(suffix.lower(), "native") == "native"


def _format_of(suffix: str) -> ModuleType:
    return import_module(f"pondera.formats.{CASE_FORMATS.get(suffix.lower(), 'native')}")
