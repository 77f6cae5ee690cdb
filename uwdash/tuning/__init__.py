"""Search a tracker's parameters, and judge the result on footage that the search never saw."""

from uwdash.tuning.config import TuneConfig, TuningVideo
from uwdash.tuning.result import TuneResult
from uwdash.tuning.search import tune
from uwdash.tuning.strides import StrideResult, enough_stride

__all__ = ["StrideResult", "TuneConfig", "TuneResult", "TuningVideo", "enough_stride", "tune"]
