description: A travel agent with scripted tools, graded on its whole trajectory

prompts:
  - id: file://booking-agent.prompt.json
    label: booking-agent

providers:
  - id: package:promptfoo-avalai:Chat
    label: production
    config:
      model: '{{ env.AVALAI_PRODUCTION_MODEL | default("gpt-5.5", true) }}'
      tools: file://booking-agent.tools.json
      maxSteps: 6
  - id: package:promptfoo-avalai:Responses
    label: candidate
    config:
      model: '{{ env.AVALAI_CANDIDATE_MODEL | default("gpt-5.4", true) }}'
      tools: file://booking-agent.tools.json
      maxSteps: 6

# Each row has its own trajectory assertion.
tests:
  path: file://cases.ts
  config:
    file: ../datasets/booking-agent.jsonl
    schema: ../datasets/booking-agent.schema.json

metadata:
  gate:
    slices: language
