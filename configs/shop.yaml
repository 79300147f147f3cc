description: A shop's agent with real tools, graded on what it leaves in the database

prompts:
  - label: shop
    raw: "{{item.input}}"

providers:
  - id: package:promptfoo-avalai:Chat
    label: shop
    config:
      model: gpt-5.5
      instructions: file://shop.prompt.txt
      tools: file://shop.tools.json
      toolHandlers: shop.tools.mjs
      # Each trial works on its own copy of this folder.
      fixture: ../datasets/shop
      # What this prints after the last turn is the trial's final state.
      inspect: [node, shop.inspect.mjs]

defaultTest:
  assert:
    - type: javascript
      value: package:promptfoo-avalai:json
      metric: orders
      config: { of: state, fields: "{{item.expected_state}}" }
    - type: javascript
      value: package:promptfoo-avalai:text
      metric: answer
      config: { contains: "{{item.expected_words}}" }

tests:
  path: file://cases.ts
  config:
    file: ../datasets/shop.jsonl
