# The only definition of the graph. A new dataset or experiment needs no edit here.
#
# Each command repeats its settings. A stage reads them from params.yaml, but DVC records params only
# after the stage ends: the copy in the command keeps it stale if they were edited while it ran.
stages:
  # In tensorrail's own checkout alone. It fingerprints the library, so that an edit there rebuilds the
  # stages that can run it.
  library:
    cmd: python -m tensorrail.workspace.lock
    deps:
      - tensorrail
      - stages
      - pyproject.toml
      - requirements.txt
    outs:
      - tensorrail.lock:
          cache: false
          persist: true

  # Notes which files of custom/ each block uses, and which of its `evaluate` keys training follows, so that
  # an edit to either rebuilds those blocks alone.
  stamps:
    cmd: python -m tensorrail.custom.stamps
    params:
      - datasets
      - experiments
    deps:
      - custom
    outs:
      - data/stamps

  ingest:
    foreach: ${datasets}
    do:
      cmd: python -m stages.ingest '${key}' ${item.source}
      params:
        - datasets.${key}.source
        - tensorrail.lock:
            - stages.ingest
      deps:
        - ${item.source.path}
        - data/stamps/datasets/${key}
        - stages/ingest.py
      outs:
        - data/ingested/${key}

  normalize:
    foreach: ${datasets}
    do:
      cmd: python -m stages.normalize '${key}' ${item.split} ${item.normalize}
      params:
        - datasets.${key}.split
        - datasets.${key}.normalize
        - tensorrail.lock:
            - stages.normalize
      deps:
        - data/ingested/${key}
        - stages/normalize.py
      outs:
        - data/normalized/${key}

  window:
    foreach: ${experiments}
    do:
      cmd: python -m stages.window '${key}' ${item.window}
      params:
        - experiments.${key}.dataset
        - experiments.${key}.window
        - tensorrail.lock:
            - stages.window
      deps:
        - data/normalized/${item.dataset}
        - stages/window.py
      outs:
        - data/windows/${key}

  train:
    foreach: ${experiments}
    do:
      cmd: python -m stages.train '${key}' ${item.model} ${item.train}
      params:
        - experiments.${key}.dataset
        - experiments.${key}.model
        - experiments.${key}.train
        - tensorrail.lock:
            - stages.train
      deps:
        - data/normalized/${item.dataset}
        - data/windows/${key}
        - data/stamps/experiments/${key}
        - stages/train.py
      outs:
        - models/${key}

  evaluate:
    foreach: ${experiments}
    do:
      cmd: python -m stages.evaluate '${key}' ${item.evaluate}
      params:
        - experiments.${key}.dataset
        - experiments.${key}.evaluate
        - tensorrail.lock:
            - stages.evaluate
      deps:
        - data/normalized/${item.dataset}
        - data/windows/${key}
        - models/${key}
        - stages/evaluate.py
      outs:
        - reports/${key}/forecast.csv
        - reports/${key}/tables
      plots:
        - reports/${key}/plots
      metrics:
        - reports/${key}/metrics.json:
            cache: false
