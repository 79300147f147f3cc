# The suite in three jobs, then one verdict. Add AVALAI_API_KEY to the repository's secrets.
# The shards share the account's rate limit, so this pays off only on a tier with room to spare.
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
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Check one shard
        # The gate job decides, and it refuses a shard that is missing or unfinished.
        continue-on-error: true
        run: npx --no-install avalai-eval check -c configs/support-tickets.yaml --max-cost 2 --shard "$SHARD" ${TAG:+--tag "$TAG"}
        env:
          AVALAI_API_KEY: ${{ secrets.AVALAI_API_KEY }}
          TAG: ${{ github.event_name == 'pull_request' && 'smoke' || '' }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: eval-results

  gate:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      - name: Gate
        run: npx --no-install avalai-eval gate shards/* --out eval-results
      - name: Write the job summary
        if: always()
        run: cat eval-results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: eval-results
          path: eval-results
