import { BaseSequencer } from 'vitest/node';

/** Large files go first, but these small ones are slow too, and would keep one worker going alone at the end. */
const SLOW = /\/(package|report-suites|app-check|app-service|caps|docs)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

export default {
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/clients/**', 'test/pipelines/**'],
    globalSetup: ['test/support/scratch.mjs'],
    // A worker loads Promptfoo once, and not once for each file.
    isolate: false,
    unstubEnvs: true,
    setupFiles: ['test/support/setup.ts'],
    server: { deps: { external: [/test\/support\/in-process\//] } },
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // Many tests wait for a timer or a process, so two cores keep three workers busy.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    reporters: ['dot'],
    silent: 'passed-only',
  },
};
