/** A meter lasts as long as its process, and one that has halted keeps every later call waiting. */
export function removeMeter() {
  delete globalThis[Symbol.for('promptfoo-avalai.meter')];
}
