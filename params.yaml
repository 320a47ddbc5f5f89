# Every dataset and experiment. Edit a value or add a block, then run `dvc repro`.
# A dataset needs source, split and normalize. An experiment needs dataset, window, model, train and
# evaluate. Write {} for a section that keeps its defaults. The manual's Settings page lists every key.

datasets:
  line:
    source: {kind: generator, path: stages/generators/line.py, rows: 2100}
    split: {validation: 1000, test: 1000}
    normalize: {method: none}
  parabola:
    source: {kind: generator, path: stages/generators/quadratic.py, rows: 2300, noise: 0.05}
    split: {validation: 1000, test: 1000}
    normalize: {method: none}
  sum_classes:
    source: {kind: generator, path: stages/generators/sum_label.py, rows: 2128, task: classification}
    split: {validation: 1000, test: 1000}
    normalize: {method: standard}
  sum_labels:
    source: {kind: generator, path: stages/generators/sum_label.py, rows: 2200}
    split: {validation: 1000, test: 1000}
    normalize: {method: standard}
  sum_values:
    source: {kind: generator, path: stages/generators/sum_value.py, rows: 2128, noise: 0.05}
    split: {validation: 1000, test: 1000}
    normalize: {method: none}
  digits:
    source: {kind: table, path: data/raw/digits.csv, target: digit, task: classification}
    split: {validation: 0.1, test: 0.3}
    normalize: {method: none}
  sine:
    source: {kind: generator, path: stages/generators/sine.py, rows: 12010, task: forecasting}
    split: {validation: 1000, test: 1000}
    normalize: {method: standard}
  stock:
    source: {kind: series, path: data/raw/sp500.csv, time: Date, target: High}
    split: {validation: 0.15, test: 0.15}
    normalize: {method: standard}
  stock_prices:
    source: {kind: series, path: data/raw/sp500.csv, time: Date, target: High, features: [Open, Low, Close]}
    split: {validation: 0.15, test: 0.15}
    normalize: {method: standard}
  mnist:
    source: {kind: mnist, path: data/raw/mnist_sample}  # data/raw/mnist.yaml downloads the full set
    split: {validation: 0.05}
    normalize: {method: standard}

experiments:
  linear:
    dataset: line
    window: {}
    model: {kind: linear}
    train: {optimizer: sgd, learning_rate: 0.6, batch_size: 100, steps: 201, seed: 1}
    evaluate: {}
  quadratic:
    dataset: parabola
    window: {}
    model: {kind: dense, units: [10], activation: relu}
    train: {optimizer: adam, learning_rate: 0.03, schedule: cosine, batch_size: 300, steps: 1000, seed: 1}
    evaluate: {}
  sum_classifier:
    dataset: sum_classes
    window: {}
    model: {kind: dense, units: [3], activation: none}
    train: {optimizer: adam, learning_rate: 0.01, schedule: cosine, batch_size: 8, steps: 5000, seed: 1}
    evaluate: {}
  sum_deep:
    dataset: sum_labels
    window: {}
    model: {kind: dense, units: [10, 10, 10], activation: relu}
    train: {optimizer: adam, learning_rate: 0.02, schedule: cosine, l2: 0.001, batch_size: 8, steps: 5000, seed: 1}
    evaluate: {}
  sum_asymmetric:
    dataset: sum_values
    window: {}
    model: {kind: linear, bias: false}
    train:
      loss: asymmetric
      too_low_cost: 10
      too_high_cost: 1
      optimizer: adam
      learning_rate: 0.01
      schedule: cosine
      batch_size: 8
      steps: 5000
      seed: 1
    evaluate: {}
  digits_dropout:
    dataset: digits
    window: {}
    model: {kind: dense, units: [50], activation: tanh, dropout: 0.5}
    train: {optimizer: adam, learning_rate: 3e-3, schedule: cosine, l2: 3e-3, batch_size: 128, steps: 12000, seed: 1}
    evaluate: {}
  digits_custom:
    dataset: digits
    window: {}
    model: {kind: python, path: custom/digits_cnn.py, filters: 16}
    train: {optimizer: adam, learning_rate: 0.01, schedule: cosine, batch_size: 64, steps: 400, seed: 1}
    evaluate: {}
  sine_lstm:
    dataset: sine
    window: {length: 10, horizon: 1}
    model: {kind: lstm, units: [30, 30]}
    train: {optimizer: adam, learning_rate: 0.01, schedule: cosine, batch_size: 32, steps: 1000, seed: 1}
    evaluate: {forecast_steps: 100}
  stock_lstm:
    dataset: stock
    window: {length: 20, horizon: 1, targets: every_step}
    model: {kind: lstm, input_units: 10, units: [10]}
    train: {optimizer: adam, learning_rate: 3e-3, schedule: cosine, batch_size: 60, steps: 600, patience: 5, seed: 1}
    evaluate: {forecast_steps: 100}
  stock_features:
    dataset: stock_prices
    window: {length: 10, horizon: 1}
    model: {kind: linear, initializer: normal, initial_deviation: 0.001}
    train: {optimizer: adam, learning_rate: 0.01, schedule: cosine, l1: 0.002, batch_size: 128, steps: 1500, seed: 1}
    evaluate: {}
  mnist_lstm:
    dataset: mnist
    window: {}
    model: {kind: lstm, input_units: 128, dropout: 0.5, units: [128]}
    train: {optimizer: adam, learning_rate: 3e-3, schedule: cosine, gradient_clip: 1, l2: 3e-5, batch_size: 100, epochs: 16, seed: 1}
    evaluate: {}
  mnist_lenet:
    dataset: mnist
    window: {}
    model: {kind: convolutional, filters: [32, 64], kernel_size: 5, units: [512], dropout: 0.5}
    train: {optimizer: adam, learning_rate: 3e-3, schedule: cosine, l2: 1e-4, batch_size: 100, epochs: 8, seed: 1}
    evaluate: {}
