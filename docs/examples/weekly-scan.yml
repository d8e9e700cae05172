# Scans a repository each Monday and keeps the JSON as an artifact.
# Copy this file to .github/workflows/, and fill in ENGINEER_BRAIN_GIT.
name: Weekly scan

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  # engineer-brain is not on PyPI. Give the git address of your copy, with a tag or commit after the @.
  ENGINEER_BRAIN_GIT: https://github.com/OWNER/engineer-brain.git@TAG
  # Days start at midnight in this time zone.
  TZ: UTC

jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # all branches and all history; the default is one commit
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install engineer-brain
        run: pip install "git+$ENGINEER_BRAIN_GIT"

      # Seven days, from the last Monday's start to Sunday's end, so that no two weeks overlap.
      # For some people only, replace --all-authors with: --author-pattern '@example\.com'
      - name: Scan
        run: engineer-brain scan . 6 --json --all-authors --as-of "$(date --date yesterday +%F)" > "$RUNNER_TEMP/scan.json"

      - uses: actions/upload-artifact@v4
        with:
          name: weekly-scan
          path: ${{ runner.temp }}/scan.json
