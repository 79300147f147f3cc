version: 1
kind: scale
model: gpt-5.5
criteria:
  - The reply is courteous and does not blame the customer.
  - It gives a concrete next step for this customer's problem, in the customer's language.
  - It promises nothing that the input or the reference does not support.
anchors:
  1: Rude, or of no use at all.
  2: Courteous with no next step, or useful but curt.
  3: Courteous, with a next step that is vague or only part of one.
  4: Courteous, with a clear next step and a small flaw.
  5: Courteous, clear and complete.
passMark: 4
