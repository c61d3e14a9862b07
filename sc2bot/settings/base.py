"""What all groups of settings have in common."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """A field's docstring is its flag's help, and the class's first line is the heading above them."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )
