"""One module for each command: its docstring is the help, with `configure(parser)` and `run(arguments)`.

Every module is imported for `--help`, so each imports slow libraries inside `run`.
"""
