version: 1
kind: pass_fail
model: gpt-5.5
criteria: [The reply is courteous.]
