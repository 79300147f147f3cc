// Stands in for Promptfoo's library in a host. No viewer reads these runs, and storing them is a third of their work.
import { evaluate as evaluateAndStore } from 'promptfoo';

export const evaluate = (suite, options) => evaluateAndStore({ ...suite, writeLatestResults: false }, options);
