"""What `pondera learn` reports: what was done with the cases, and the links that were found."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pondera.base.text import counted, printable
from pondera.data.dataset import Dataset
from pondera.model import Model

if TYPE_CHECKING:
    from pondera.learning.bootstrap import Strengths


@dataclass(frozen=True)
class Learned:
    cases: Dataset
    model: Model
    strengths: "Strengths | None" = None
    threshold: float = 0.5  # the least strength of the model's links

    def to_dict(self) -> dict[str, Any]:
        links = [{"source": link.source, "target": link.target} for link in self.model.links]
        plain = self.cases.to_dict() | {"links": links}
        if self.strengths is None:
            return plain
        return plain | {"bootstrap": self.strengths.to_dict() | {"threshold": self.threshold}}

    def __str__(self) -> str:
        cases, links = self.cases, counted(len(self.model.links), "link")
        size = f"{counted(len(cases), 'case')} of {counted(len(cases.domains), 'variable')}"
        if cases.weights is not None:
            size += f", of total weight {cases.total:,.10g}"
        notes = cases.notes or ["No cell was taken as missing, and nothing was erased."]
        lines = [size, *map(printable, notes), ""]
        if self.strengths is None:
            lines += [links, *(printable(f"{at.source} -> {at.target}") for at in self.model.links)]
        else:
            kept = f"The model has {links}, of strength {self.threshold:g} or more."
            lines += [str(self.strengths), "", kept]
        return "\n".join(lines)
