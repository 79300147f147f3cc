description: Read the number, date and total from pictures of receipts

prompts:
  - id: file://receipts.prompt.json
    label: receipts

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
      value: package:promptfoo-avalai:json
      metric: shape
      config: { schema: receipts.output.json }
    - type: javascript
      value: package:promptfoo-avalai:json
      metric: legibility
      config:
        fields: { readable: "{{item.expected.readable}}" }
    - type: javascript
      value: package:promptfoo-avalai:json
      metric: fields
      config:
        fields:
          number: "{{item.expected.number}}"
          date: "{{item.expected.date}}"
          total: "{{item.expected.total}}"

tests:
  path: file://cases.ts
  config:
    file: ../datasets/receipts.jsonl
    schema: ../datasets/receipts.schema.json
    images: image
