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
    reporters: ['dot'],
    silent: 'passed-only',
  },
};
