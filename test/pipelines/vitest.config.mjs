import main from '../../vitest.config.mjs';

export default { test: { ...main.test, include: ['test/pipelines/*.test.ts'], exclude: [], testTimeout: 900_000 } };
