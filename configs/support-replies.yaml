description: Open-ended support replies, with cheap checks first and a judge for tone and helpfulness

prompts:
  - id: file://support-replies.prompt.json
    label: support-replies

providers:
  - id: package:promptfoo-avalai:Chat
    label: production
    config:
      model: '{{ env.AVALAI_PRODUCTION_MODEL | default("gpt-5.5", true) }}'
  - id: package:promptfoo-avalai:Responses
    label: candidate
    config:
      model: '{{ env.AVALAI_CANDIDATE_MODEL | default("gpt-5.4", true) }}'

defaultTest:
  assert:
    - type: javascript
      value: package:promptfoo-avalai:text
      metric: next_step
      config:
        contains: "{{item.must_mention}}"
        notContains: [guarantee, تضمین, نضمن]
    - type: javascript
      value: package:promptfoo-avalai:budget
      metric: budget
      config: { maxCostUsd: 0.05 }
    # Advisory until it is calibrated on ratings by people. The sample labels are model-labelled.
    - type: javascript
      value: package:promptfoo-avalai:judge
      metric: tone_and_help
      config: { rubric: ../datasets/support-replies.rubric.yaml }

tests:
  path: file://cases.ts
  config:
    file: ../datasets/support-replies.jsonl
    schema: ../datasets/support-replies.schema.json

metadata:
  gate:
    slices: language
