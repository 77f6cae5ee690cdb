"""The base of every typed, frozen config."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from uwdash.errors import InputError


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build the config from a user's values, or say plainly which value is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = ".".join(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise InputError(f"There is no parameter {name!r}. Choose from: {known}.") from None
            reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
            subject = f"{name} = {problem['input']!r}: " if name else ""
            raise InputError(f"{subject}{reason}.") from None
