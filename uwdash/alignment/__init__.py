"""The import check: do these boxes fit their footage, and do their names fit the truth's?"""

from uwdash.alignment.check import Suggestion, check_alignment
from uwdash.alignment.correction import Correction
from uwdash.alignment.names import unmatched_species

__all__ = ["Correction", "Suggestion", "check_alignment", "unmatched_species"]
