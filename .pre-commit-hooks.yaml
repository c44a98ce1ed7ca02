- id: fusty
  name: fusty
  description: Fail if this commit makes knowledge files worse, or loses knowledge.
  entry: fusty check --ci --since HEAD
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
