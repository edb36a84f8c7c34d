"""One module per subcommand, each with a function `command` that `cli.py` registers."""
