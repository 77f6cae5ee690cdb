"""Training detectors and appearance models on labelled videos."""

from uwdash.detect.training.appearance import AppearanceTraining, train_appearance
from uwdash.detect.training.crops import export_crops
from uwdash.detect.training.detector import DetectorTraining, train_detector
from uwdash.detect.training.record import TrainingReport, trained_on
from uwdash.detect.training.split import LabelledVideo

__all__ = [
    "AppearanceTraining",
    "DetectorTraining",
    "LabelledVideo",
    "TrainingReport",
    "export_crops",
    "train_appearance",
    "train_detector",
    "trained_on",
]
