"""The command line: options, messages and exit status. Nothing heavy is imported at the top."""
