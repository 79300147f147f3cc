/** What to undo when a test file ends. Files share their modules, so an `afterAll` in one of them would run only once. */
export const afterFile = [];
