version: 1
kind: pairwise
model: gpt-5.5
criteria:
  - The better reply is more courteous, and gives the clearer next step in the customer's language.
