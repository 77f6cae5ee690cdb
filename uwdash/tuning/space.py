"""The search space, from the `tune=` hints of a tracker's parameter model."""

from collections.abc import Mapping
from typing import Any, get_args

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from pydantic.fields import FieldInfo

from uwdash.trackers.core.tracker import TrackerParameters


def search_space(
    model: type[TrackerParameters], fixed: Mapping[str, Any]
) -> dict[str, BaseDistribution]:
    return {
        name: _distribution(field, field.json_schema_extra)
        for name, field in model.model_fields.items()
        if name not in fixed
        and isinstance(field.json_schema_extra, dict)
        and field.json_schema_extra.get("tune")
    }


def _distribution(field: FieldInfo, hints: Mapping[str, Any]) -> BaseDistribution:
    kinds = get_args(field.annotation)
    if hints["tune"] is True:
        return CategoricalDistribution((True, False) if field.annotation is bool else kinds)
    low, high = hints["tune"]
    if field.default is not None:
        # The defaults are the first trial, so the range must hold them.
        low, high = min(low, field.default), max(high, field.default)
    log = hints["log"] and low > 0
    if int in (field.annotation, *kinds):
        return IntDistribution(int(low), int(high), log)
    return FloatDistribution(low, high, log)
