# Rows in time order, with data that lives outside the repository.
data: ${DATA_HOME}/demand/*.parquet
target: units_sold
task: regression
metric: neg_mean_absolute_error
time: week
group: store
split: {method: time, test_size: 0.15}

categorical: [product_code]
unavailable: [revenue, "returns_*"]  # only known once the week is over

model:
  class: lightgbm.LGBMRegressor
  params: {n_estimators: 300, learning_rate: 0.05}
