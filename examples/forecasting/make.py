"""Simulates the raw tables if they are absent, and builds the training table from them."""

from pathlib import Path

import numpy as np
import pandas as pd
from features import build

if not Path("sales.parquet").exists():
    random = np.random.default_rng(0)
    days = pd.date_range("2025-01-01", periods=365)
    rows = pd.MultiIndex.from_product([range(10), days], names=["store", "day"]).to_frame(False)
    promoted = random.random(len(rows)) < 0.1
    level = 40 + 3 * rows["store"] + 15 * promoted + 8 * (rows["day"].dt.day_of_week > 4)
    rows.assign(units=random.poisson(level)).to_parquet("sales.parquet")
    rows.assign(promoted=promoted).to_parquet("promotions.parquet")

table = build(pd.read_parquet("sales.parquet"), pd.read_parquet("promotions.parquet"))
table.to_parquet("table.parquet", index=False)
