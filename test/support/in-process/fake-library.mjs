// Stands in for Promptfoo's library in a host. No viewer reads these runs, and storing them takes time.
import { evaluate as evaluateAndStore } from 'promptfoo';

export const evaluate = (suite, options) => evaluateAndStore({ ...suite, writeLatestResults: false }, options);
