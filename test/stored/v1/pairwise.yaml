version: 1
kind: pairwise
criteria: [The better reply names the right team.]
