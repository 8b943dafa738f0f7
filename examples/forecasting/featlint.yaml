# Run `python make.py`, and then `featlint check --trust-code`.
data: table.parquet
target: units
moment: on the morning of the day
time: day
group: store
split: {method: time}

build:
  function: features.py:build
  key: [store, day]
  sources:
    sales: {data: sales.parquet, time: day}
    promotions: {data: promotions.parquet}  # planned ahead, so it has no `time`
