"""Which tracker to trust."""

import pandas as pd

from uwdash.ui.scope import choose_scope
from uwdash.ui.widgets import table

board = choose_scope()
table(
    pd.DataFrame([{"Run": e.label, "hota": e.metrics["hota"]} for e in board.ranked]), "leaderboard"
)
