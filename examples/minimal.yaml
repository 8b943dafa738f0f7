# Every column but the target is a feature, and a reference model stands in for yours.
data: train.csv
target: churned
split: {method: random, test_size: 0.2, seed: 0}
