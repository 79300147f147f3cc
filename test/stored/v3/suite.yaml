prompts:
  - 'Classify this support ticket as Hardware, Software or Other: {{item.ticket_text}}'
providers:
  - id: package:promptfoo-avalai:Chat
    label: app
    config: { model: gpt-5.5 }
tests:
  path: file://cases.ts
  config: { file: rows.jsonl }
metadata:
  gate: { slices: language }
defaultTest:
  assert:
    - { type: javascript, value: '0.8', metric: quality }
    - { type: regex, value: '.*', metric: label }
