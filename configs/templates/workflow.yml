# Checks the smoke cases of a pull request against its base, and the whole suite of a release against the one before.
# Add AVALAI_API_KEY to the repository's secrets.
name: Eval support-tickets

on:
  pull_request:
  merge_group:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

# An older run must not overwrite a newer one's comment.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  PROMPTFOO_DISABLE_TELEMETRY: "1"
  # "false" for a suite that makes no call to AvalAI.
  NEEDS_KEY: "true"
  # The releases share one history, and each pull request has its own. It is an artifact, since one tag cannot read another's cache.
  HISTORY: eval-history-support-tickets-${{ github.event.pull_request.number || github.event.merge_group.head_sha || 'releases' }}

jobs:
  check:
    # A required check is known by this name, so each suite has its own.
    name: eval-support-tickets
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Start with no verdict, and look for the key
        run: |
          rm -rf eval-results && mkdir eval-results
          echo "## INVALID: the check did not run" > eval-results/summary.md
          if [ "$NEEDS_KEY" = true ] && [ -z "$AVALAI_API_KEY" ]; then
            why="This run has no AVALAI_API_KEY. A pull request from a fork or from Dependabot gets no secret:"
            why="$why read it, then push it to a branch of this repository. Otherwise, add the key to the repository's secrets."
            echo "$why" >> eval-results/summary.md
            echo "::error::$why"
            exit 2
          fi
        env:
          AVALAI_API_KEY: ${{ secrets.AVALAI_API_KEY }}
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Fetch the history
        # A fork's run could upload anything under this name, so only this repository's own runs count.
        run: |
          run=$(gh api "repos/$GH_REPO/actions/artifacts?name=$HISTORY" --jq '.artifacts
            | map(select((.expired | not) and .workflow_run.head_repository_id == .workflow_run.repository_id))
            | max_by(.created_at) | .workflow_run.id // empty')
          if [ -n "$run" ]; then gh run download "$run" --name "$HISTORY" --dir eval-history; fi
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
      - name: Check
        run: |
          if [ -n "$BASE_BRANCH$QUEUE_BASE" ]; then
            against=${QUEUE_BASE:-origin/$BASE_BRANCH}
            set -- --tag smoke
          else
            # The previous release is the nearest earlier version tag that is no pre-release, or else any earlier tag.
            against=$(git describe --tags --abbrev=0 --match 'v[0-9]*' --match '[0-9]*' --exclude '*[0-9]-[a-zA-Z]*' HEAD^ 2>/dev/null ||
              git describe --tags --abbrev=0 HEAD^ 2>/dev/null || echo HEAD)
            if [ "$against" = HEAD ]; then
              echo "::notice::There is no earlier release, so this one is compared with itself and held to its policy."
            fi
          fi
          npx --no-install avalai-eval check -c configs/support-tickets.yaml --against "$against" "$@" --max-cost 5 \
            --history eval-history
        env:
          AVALAI_API_KEY: ${{ secrets.AVALAI_API_KEY }}
          BASE_BRANCH: ${{ github.base_ref }}
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      - name: Draw the history
        if: ${{ !cancelled() }}
        run: if [ -d eval-history ]; then npx --no-install avalai-eval history eval-history; fi
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ${{ env.HISTORY }}
          path: eval-history
          if-no-files-found: ignore
          overwrite: true
      - name: Write the job summary
        if: always()
        run: cat eval-results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: eval-results
          # This folder holds the cases and the full answers, personal data included, for all who can download artifacts.
          path: eval-results
          overwrite: true
      - name: Keep one comment up to date
        # A fork's token cannot write.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        # The marker finds this workflow's own comment, where "--edit-last" would take any workflow's.
        run: |
          printf '\n[The run, with report.html](%s)\n\n%s' "$RUN_URL" "$MARKER" | cat eval-results/summary.md - > eval-results/comment.md
          ids=$(gh api --paginate "repos/$GH_REPO/issues/$PR/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | endswith(env.MARKER))) | .id')
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "repos/$GH_REPO/issues/comments/${ids%%[!0-9]*}" --field body=@eval-results/comment.md
          else
            gh pr comment "$PR" --body-file eval-results/comment.md
          fi
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PR: ${{ github.event.pull_request.number }}
          RUN_URL: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
          MARKER: "<!-- avalai-eval support-tickets -->"
