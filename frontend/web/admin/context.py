"""What a page or an action is given once the administrator is known, and what an action answers."""

from dataclasses import dataclass

import msgspec

from frontend.search.engine import SearchEngine
from frontend.web.service import Service
from index_builder.collection import Collection
from index_builder.errors import UsageError

Values = dict[str, object]  # for a page's template


@dataclass
class Context:
    service: Service
    collection: Collection
    fields: list[tuple[str, str]]  # of the form, or of the query string

    def __getitem__(self, name: str) -> str:
        """Empty if the field is missing."""
        return dict(self.fields).get(name, "").strip()

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.fields if key == name]

    def number(self, name: str) -> int:
        if not (self[name].isdecimal() and len(self[name]) < 10):
            raise UsageError(f'The field "{name}" must be a number.')
        return int(self[name])

    @property
    def engine(self) -> SearchEngine:
        return self.service.reloader.engine()


class Undo(msgspec.Struct):
    """A form that reverses what was just done."""

    action: str
    fields: list[tuple[str, str]]


class Notice(msgspec.Struct):
    """Shown once, at the top of the page that follows an action."""

    text: str
    undo: Undo | None = None
    is_error: bool = False
    typed: dict[str, str] = {}  # after an error, the form's fields, so that they need not be typed again
