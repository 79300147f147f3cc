const said = new Set<string>();

/** Tells the user on standard error, once a process, from code that runs inside Promptfoo and has no other voice. */
export function announceOnce(message: string): void {
  if (said.has(message)) return;
  said.add(message);
  process.stderr.write(`promptfoo-avalai: ${message}\n`);
}
