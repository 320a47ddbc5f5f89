datasets:
  sales:
    source: {kind: table, path: data/raw/sales.csv, target: y}
    split: {}
    normalize: {}
experiments:
  small:
    dataset: sales
    train: {steps: 1}
  large:
    dataset: sales
    train: {steps: 2}
