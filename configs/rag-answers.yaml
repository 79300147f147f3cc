description: Answers from retrieved documents

prompts:
  - label: rag-answers
    raw: |-
      Documents:
      {% for document in item.documents %}[{{document.id}}] {{document.text}}
      {% endfor %}
      Question: {{item.question}}

providers:
  - id: package:promptfoo-avalai:Chat
    label: production
    config:
      model: '{{ env.AVALAI_PRODUCTION_MODEL | default("gpt-5.5", true) }}'
      instructions: Answer in one sentence from the documents alone, citing them as [id]. If they do not say, say only that you do not know.
  - id: package:promptfoo-avalai:Responses
    label: candidate
    config:
      model: '{{ env.AVALAI_CANDIDATE_MODEL | default("gpt-5.4", true) }}'
      instructions: Answer in one sentence from the documents alone, citing them as [id]. If they do not say, say only that you do not know.

defaultTest:
  options:
    provider:
      embedding:
        id: package:promptfoo-avalai:Embedding
  assert:
    # The documents are recorded in each row. A provider that retrieves for itself returns metadata.retrieved instead.
    - type: javascript
      value: package:promptfoo-avalai:retrieval
      metric: retrieval
      config:
        relevant: "{{item.relevant}}"
        retrieved: "{{item.documents}}"
        minPrecision: 0.5
        minRecall: 1
        citations: true
    - type: similar
      value: "{{item.reference_answer}}"
      threshold: 0.6
      metric: paraphrase
    - type: javascript
      value: package:promptfoo-avalai:judge
      metric: grounding
      config: { rubric: ../datasets/rag-answers.rubric.yaml }

tests:
  path: file://cases.ts
  config:
    file: ../datasets/rag-answers.jsonl
    schema: ../datasets/rag-answers.schema.json

metadata:
  gate:
    slices: language
