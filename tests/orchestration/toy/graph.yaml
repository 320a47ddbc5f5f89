stages:
  ingest:
    foreach: ${datasets}
    do:
      cmd: sh stage.sh
      deps: [stage.sh, "${item.source.path}"]
      outs: ["data/ingested/${key}"]
  train:
    foreach: ${experiments}
    do:
      cmd: sh stage.sh ${item.dataset} ${item.train.steps} 'and a long tail of words, which makes DVC fold this line in its lock file'
      deps: [stage.sh, "data/ingested/${item.dataset}"]
      params: ["experiments.${key}.train"]
      outs: ["models/${key}"]
  evaluate:
    foreach: ${experiments}
    do:
      cmd: sh stage.sh
      deps: [stage.sh, "models/${key}"]
      outs: ["reports/${key}/plots"]
      metrics:
        - reports/${key}/metrics.json: {cache: false}
