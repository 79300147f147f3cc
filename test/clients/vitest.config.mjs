import usual from '../../vitest.config.mjs';

export default {
  test: {
    ...usual.test,
    include: ['test/clients/*.test.ts'],
    exclude: [],
    globalSetup: [...usual.test.globalSetup, 'test/clients/install.mjs'],
    // One command runs every client twice.
    hookTimeout: 1_500_000,
  },
};
