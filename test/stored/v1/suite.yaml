prompts:
  - label: triage
    raw: |-
      Answer with one word: Hardware, Software or Other.
      Ticket: {{item.input}}
providers:
  - { id: 'package:promptfoo-avalai:Chat', label: production, config: { model: gpt-5.5, labels: { prompt_version: v1 } } }
  - { id: 'package:promptfoo-avalai:Responses', label: candidate, config: { model: gpt-5.4 } }
defaultTest:
  assert:
    - { type: javascript, value: 'package:promptfoo-avalai:text', metric: label, config: { equals: '{{item.label}}' } }
    - { type: javascript, value: 'package:promptfoo-avalai:judge', metric: tone, config: { rubric: rubric.yaml } }
tests: { path: 'file://cases.ts', config: { file: rows.jsonl } }
metadata:
  gate: { minPassRate: 0.5 }
