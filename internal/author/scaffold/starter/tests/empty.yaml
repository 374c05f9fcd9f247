# With no files, the model is not asked.
expect:
  - status(advice) == "skipped"
