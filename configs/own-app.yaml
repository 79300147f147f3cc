description: Your own program under test, with its calls recorded, and two conversations

prompts:
  - label: own-app
    raw: "{{item.input}}"

providers:
  - id: package:promptfoo-avalai:App
    label: desk
    config:
      command: [python3, own-app.py]
      cwd: .
      input: json

defaultTest:
  assert:
    - type: javascript
      value: package:promptfoo-avalai:budget
      metric: budget
      config: { maxCostUsd: 0.1 }

# Each row has its own trajectory assertion.
tests:
  path: file://cases.ts
  config:
    file: ../datasets/own-app.jsonl
