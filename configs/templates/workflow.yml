# The smoke cases on each pull request, the whole suite on a release. Add AVALAI_API_KEY to the repository's secrets.
name: Eval support-tickets

on:
  pull_request:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

env:
  PROMPTFOO_DISABLE_TELEMETRY: "1"

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Check
        run: npx --no-install avalai-eval check -c configs/support-tickets.yaml --max-cost 5 ${TAG:+--tag "$TAG"}
        env:
          AVALAI_API_KEY: ${{ secrets.AVALAI_API_KEY }}
          TAG: ${{ github.event_name == 'pull_request' && 'smoke' || '' }}
      - name: Write the job summary
        if: always()
        run: cat eval-results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: eval-results
          path: eval-results
