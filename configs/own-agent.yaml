description: Your own agent beside a recorded run of it. It needs no key and no network

prompts:
  - label: own-agent
    raw: |
      {{item.input}}

providers:
  - id: package:promptfoo-avalai:Replay
    label: production
  - id: file://own-agent.mjs
    label: candidate

defaultTest:
  assert:
    - type: javascript
      value: package:promptfoo-avalai:trajectory
      config:
        calls: "{{item.expected.must_call_tool}}"
        forbidden: "{{item.expected.must_not_call_tools}}"
        cites: "{{item.expected.final_answer_must_cite}}"

tests:
  path: file://cases.ts
  config:
    file: ../datasets/own-agent.jsonl
