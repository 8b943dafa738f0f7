# A model on its way to `featlint signoff`, with its feature list in the training parameters.
data: data/train.parquet
target: defaulted
positive: "yes"
group: customer_id
split: {method: files, test: data/test.parquet}

features: {from: params.yaml, key: train.features}
selection:
  - {method: pairwise_correlation, threshold: 0.9}
  - {method: permutation, top_k: 4}
code: [train.py, "notebooks/*.ipynb"]

rules:
  redundant-pair: error
  no-signal: off

waivers:
  - rule: dominant-feature
    features: [bureau_score]
    reason: The score is fetched when the customer applies.
    by: model risk
    expires: 2030-06-30
