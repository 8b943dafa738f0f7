# Read by the training code, and by reviewed.yaml.
train:
  seed: 7
  features:
    - bureau_score
    - income
    - loan_amount
    - months_at_address
