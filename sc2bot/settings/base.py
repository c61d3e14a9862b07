"""What all groups of settings have in common."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict

Part = TypeVar("Part")


class Settings(BaseModel):
    """A field's docstring is its flag's help, and the class's first line is the heading above them."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    def version_of(self, part: Part) -> Part:
        """Return the class to build for `part`. Only an earlier release's settings substitute another."""
        return part
