data: data.csv
target: y
moment: at renewal
split: {method: random, test_size: 0.2, seed: 0}
features: [spend, cents, tenure, payout]
keep: [tenure]
descriptions: {tenure: months as a customer}
available:
  - {features: [spend, tenure], reason: on the bill, by: finance}
