export function skipSentences(s: object): string[] {
  return [JSON.stringify(s)];
}
