# The only definition of the graph. A new dataset or experiment needs no edit here.
#
# Each command repeats its settings. The stage reads them from params.yaml, but DVC records params only
# after a stage ends: the copy in the command keeps a stage stale when they were edited while it ran.
vars:
  - code:
      errors: stages/errors.py
stages: {}
