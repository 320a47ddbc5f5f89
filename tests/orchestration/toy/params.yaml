datasets:
  sales:
    source: {kind: table, path: data/raw/sales.csv, target: y}
    split: {}
    normalize: {}
experiments:
  small:
    dataset: sales
    window: {}
    model: {kind: linear}
    train: {steps: 1}
    evaluate: {}
  large:
    dataset: sales
    window: {}
    model: {kind: linear}
    train: {steps: 2}
    evaluate: {}
