data: data.csv
target: y
split: {method: random, test_size: 0.2, seed: 0}
features: [spend, cents, tenure, payout]
rules:
  redundant-pair: {threshold: 0.95}
