# Shows how a pull request moves the scores. Copy this file to .github/workflows/.
name: Scores

on: pull_request

permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # GitHub's trial merge, and the base branch as its first parent
          persist-credentials: false
      - run: pipx install "dvc>=3.68,<4"
      - run: dvc metrics diff --md HEAD^ HEAD >> "$GITHUB_STEP_SUMMARY"
