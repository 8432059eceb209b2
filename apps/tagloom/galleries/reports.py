"""What an import tells of the files that it was given."""

from dataclasses import dataclass, field

from tagloom.core.text import storable

MAX_PROBLEMS = 10_000


@dataclass
class ImageReport:
    added: int = 0
    known: int = 0
    problems: list[str] = field(default_factory=list)

    def complain(self, text: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(storable(text))
        elif len(self.problems) == MAX_PROBLEMS:
            self.problems.append("There are more problems than can be listed.")

    def refuse(self, path: str, reason: str) -> None:
        self.complain(f"{path}: left out, because {reason}.")
