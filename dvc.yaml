# The only definition of the graph. A new dataset or experiment needs no edit here.
#
# A stage's settings are in its command, so it is stale when they change. They are not among its `params`:
# DVC would parse all of params.yaml again for each stage, which is slow with many experiments.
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

  # Notes for each block what its commands can't show: its files of custom/, the `evaluate` keys that training
  # follows, and values such as `[]`. So an edit to these rebuilds that block alone.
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
      cmd: python -m stages.window '${key}' '${item.dataset}' ${item.window}
      params:
        - tensorrail.lock:
            - stages.window
      deps:
        - data/normalized/${item.dataset}
        - stages/window.py
      outs:
        - data/windows/${key}

  # The `--` shows which section holds a key that both have, such as `l2`.
  train:
    foreach: ${experiments}
    do:
      cmd: python -m stages.train '${key}' '${item.dataset}' ${item.model} -- ${item.train}
      params:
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
      cmd: python -m stages.evaluate '${key}' '${item.dataset}' ${item.evaluate}
      params:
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
