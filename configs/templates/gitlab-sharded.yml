# Checks the smoke cases of a merge request or a branch against its base, and the whole suite of a tag against the release before.
# Add AVALAI_API_KEY to the project's CI/CD variables, masked and not protected.
# Three jobs share the suite and the account's rate limit, so this pays off only on a tier with room to spare.

# With this, the jobs that you add run in a merge request's pipeline too, which is the one that GitLab looks at.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_TAG
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

eval-support-tickets-shard:
  stage: test
  image: node:24
  # Your before_script and services are for your own jobs.
  inherit:
    default: [tags]
  parallel: 3
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      variables: { EVAL_BRANCH: $CI_COMMIT_REF_SLUG }
    - if: $CI_COMMIT_TAG
  variables:
    GIT_DEPTH: "0"
    PROMPTFOO_DISABLE_TELEMETRY: "1"
    # "false" for a suite that makes no call to AvalAI.
    NEEDS_KEY: "true"
  script:
    - |
      rm -rf shards
      if [ "$NEEDS_KEY" = true ] && [ -z "$AVALAI_API_KEY" ]; then
        echo "INVALID: this job has no AVALAI_API_KEY. A merge request from a fork gets no secret: read it, then push it"
        echo "to a branch of this project. Otherwise, add the key to the CI/CD variables, masked and not protected."
        exit 2
      fi
    - npm ci
    - |
      against=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      if [ "$CI_PIPELINE_SOURCE" = merge_request_event ]; then
        set -- --tag smoke
      elif [ -n "$CI_COMMIT_BRANCH" ]; then
        git fetch origin "$CI_DEFAULT_BRANCH"
        against=$(git rev-parse FETCH_HEAD)
        set -- --tag smoke
      else
        set --
        # The previous release is the nearest earlier version tag that is no pre-release, or else any earlier tag.
        against=$(git describe --tags --abbrev=0 --match 'v[0-9]*' --match '[0-9]*' --exclude '*[0-9]-[a-zA-Z]*' HEAD^ 2>/dev/null ||
          git describe --tags --abbrev=0 HEAD^ 2>/dev/null || echo HEAD)
        if [ "$against" = HEAD ]; then
          echo "There is no earlier release, so this one is compared with itself and held to its policy."
        fi
      fi
      npx --no-install avalai-eval check -c configs/support-tickets.yaml --against "$against" "$@" --max-cost 2 \
        --history eval-history \
        --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "shards/$CI_NODE_INDEX" || test -s "shards/$CI_NODE_INDEX/verdict.json"
      # The gate decides. A shard fails only when it is broken or unfinished, so that a re-run takes it up again.
      if grep -qE '"rule":"(input|errors|incomplete)"' "shards/$CI_NODE_INDEX/verdict.json"; then exit 2; fi
  # The tags share one history, and each merge request or branch has its own.
  cache:
    key: eval-history-support-tickets-$CI_MERGE_REQUEST_IID$EVAL_BRANCH
    paths: [eval-history/]
    policy: pull
  artifacts:
    when: always
    # This folder holds the cases and the full answers, personal data included, for all who can download artifacts.
    paths: [shards/, eval-history/]

eval-support-tickets:
  stage: test
  image: node:24
  # Your before_script and services are for your own jobs.
  inherit:
    default: [tags]
  needs: [eval-support-tickets-shard]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      variables: { EVAL_BRANCH: $CI_COMMIT_REF_SLUG }
      when: always
    - if: $CI_COMMIT_TAG
      when: always
  script:
    - rm -rf eval-results
    - npm ci
    - npx --no-install avalai-eval gate shards/* --out eval-results
  after_script:
    - if [ -d eval-history ]; then npx --no-install avalai-eval history eval-history; fi
  cache:
    key: eval-history-support-tickets-$CI_MERGE_REQUEST_IID$EVAL_BRANCH
    paths: [eval-history/]
    when: always
  artifacts:
    when: always
    # This folder holds the cases and the full answers, personal data included, for all who can download artifacts.
    paths: [eval-results/]
    reports:
      junit: eval-results/junit.xml
