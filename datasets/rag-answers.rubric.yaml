version: 1
kind: pass_fail
model: gpt-5.5
criteria:
  - Every claim in the answer is supported by the documents in the input. Saying that it does not know is supported.
