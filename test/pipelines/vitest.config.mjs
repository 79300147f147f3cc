import main from '../../vitest.config.mjs';

export default {
  test: { ...main.test, include: ['test/pipelines/*.test.ts'], exclude: [], maxWorkers: 3, testTimeout: 900_000 },
};
