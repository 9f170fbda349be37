"""Settings of the manual's site, and its reference pages, which are made from the docstrings."""

import inspect
import re
from collections import defaultdict
from importlib import metadata
from pathlib import Path
from typing import Unpack, get_args, get_origin, is_typeddict

import pondera
from pondera.base.result import Result
from pondera.model.relations.base import Relation

project, release, copyright = "Pondera", metadata.version("pondera"), "the Pondera authors"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
html_theme, html_title = "furo", "Pondera"
default_role = "code"  # as in Markdown
myst_heading_anchors = 3
autodoc_member_order = "groupwise"
python_use_unqualified_type_names = True
python_maximum_signature_line_length = 90
toc_object_entries_show_parents = "hide"

# By title, the packages whose public names a page of the reference holds.
TOPICS = {
    "Models": ("model", "examples"),
    "Files and data": ("formats", "loading", "data"),
    "Queries": ("inference",),
    "Decisions": ("decisions",),
    "Economics": ("markov", "economics"),
    "Learning": ("learning", "fusion"),
    "Explanation": ("explaining", "signs"),
    "Pictures and reports": ("views",),
    "Errors and threads": ("base", "engine"),
}


def descendants(cls):
    return [found for child in cls.__subclasses__() for found in (child, *descendants(child))]


def functions_of(thing):
    if not inspect.isclass(thing):
        return [thing]
    members = (member for name, member in inspect.getmembers(thing) if name[0] != "_")
    return [getattr(member, "fget", None) or getattr(member, "func", member) for member in members]


def results_of(things):
    """Return the kinds of result that these give, and those that the results give in turn."""
    unseen = {cls.__name__: cls for cls in descendants(Result)}
    found = list(things)
    for thing in found:
        for function in filter(inspect.isfunction, functions_of(thing)):
            names = re.findall(r"\w+", str(function.__annotations__.get("return")))
            found += [unseen.pop(name) for name in names if name in unseen]
    return found[len(things) :]


def options_of(things):
    """Return the tables of keywords that these functions take as `**options`."""
    hints = (hint for thing in things for hint in getattr(thing, "__annotations__", {}).values())
    return list({get_args(hint)[0]: None for hint in hints if get_origin(hint) is Unpack})


def entry(path, thing):
    if not inspect.isclass(thing):
        return f".. autofunction:: {path}\n"
    if issubclass(thing, BaseException):
        return f".. autoexception:: {path}\n"
    if issubclass(thing, Relation):  # whose methods are for algorithms
        return f".. autoclass:: {path}\n"
    if is_typeddict(thing):
        return f".. autoclass:: {path}()\n   :members:\n   :undoc-members:\n"
    outside = "object, Result, Mapping, Sequence, dict, tuple"
    made_by_users = path.count(".") == 1
    return (
        f".. autoclass:: {path}{'' if made_by_users else '()'}\n"
        f"   :members:\n   :inherited-members: {outside}\n"
    )


def write_reference(app):
    public = {f"pondera.{name}": getattr(pondera, name) for name in pondera.__all__}
    results = results_of(list(public.values())) + options_of(public.values())
    entries = defaultdict(list)
    for path, thing in (public | {f"{c.__module__}.{c.__name__}": c for c in results}).items():
        entries[thing.__module__.split(".")[1]].append((thing in results, entry(path, thing)))
    folder = Path(app.srcdir) / "reference"
    folder.mkdir(exist_ok=True)
    for at, (title, packages) in enumerate(TOPICS.items(), 1):
        texts = [
            text for _, text in sorted(e for package in packages for e in entries.pop(package))
        ]
        page = "\n".join([title, "=" * len(title), "", *texts])
        (folder / f"{at}-{packages[0]}.rst").write_text(page, encoding="utf-8")
    if entries:
        raise LookupError(f"No topic holds {sorted(entries)}. Add each to TOPICS.")


def setup(app):
    app.connect("builder-inited", write_reference)
