/** A fault the user can fix. Its message names the place and the fix, and is shown without a stack trace. */
export class InputError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'InputError';
    // Promptfoo prints the stack of whatever a generator or a provider's constructor throws.
    this.stack = message;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const MAX_LISTED = 200;

/** One error for many faults, so that a file is fixed in one go. */
export function problemList(heading: string, problems: readonly string[]): InputError {
  const lines = problems.slice(0, MAX_LISTED).map((problem) => `  ${problem}`);
  if (problems.length > MAX_LISTED) lines.push(`  … and ${problems.length - MAX_LISTED} more`);
  return new InputError([heading, ...lines].join('\n'));
}
