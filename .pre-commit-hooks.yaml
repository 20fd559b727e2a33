- id: skillsmith
  name: skillsmith
  description: Refuse a commit that changes a governed skill without the gate, or breaks a skill.
  entry: skillsmith hooks run git
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
