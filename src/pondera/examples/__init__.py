"""Small models that ship with Pondera. Each is a native file in this folder."""

from pathlib import Path

from pondera.base.errors import UnknownName, remedy
from pondera.base.files import replacing
from pondera.formats.saving import require_replaceable, save, short_form, without_files
from pondera.loading import load
from pondera.model import Model

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    """Return the name of every example, in alphabetical order."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def example(name: str) -> Model:
    """Return a fresh copy of a bundled model, which the caller may edit.

    >>> example("disease-test")
    <bayesian-network 'disease-test': 2 nodes, 1 link>
    """
    model = load(_path(name))
    return without_files(model, model.files)  # which will not be beside a saved copy


def short_text(name: str) -> str | None:
    """Return an example's own file if that is a cohort or a tree, which its model does not show."""
    return path.read_text("utf-8") if short_form(path := _path(name)) else None


def copy_example(name: str, path: Path) -> None:
    """Write an example to a model file, in short if it is so told and the format is native."""
    if path.suffix.lower() == ".toml" and (text := short_text(name)):
        require_replaceable(path)
        with replacing(path) as file:
            file.write(text.encode())
    else:
        save(example(name), path)


def _path(name: str) -> Path:
    if name not in names():
        raise UnknownName(f"there is no example {name!r}. {remedy(name, names())}")
    return _FOLDER / f"{name}.toml"
