/**
 * A maximum one-to-one matching, by augmenting paths. `fits[i]` lists the right-hand things that left-hand thing i
 * may take. Returns, for each i, its partner or -1.
 */
export function maximumMatching(fits: readonly (readonly number[])[]): number[] {
  const size = fits.reduce((most, options) => Math.max(most, ...options), -1) + 1;
  const owners = new Int32Array(size).fill(-1);
  const partners = fits.map(() => -1);
  // Where each list's search for a free partner goes on. A taken partner never becomes free, so it need not restart.
  const firstFree = new Int32Array(fits.length);
  // Partners that a search has tried. After a failed search they would fail again, so only a success clears them.
  const visited = new Uint8Array(size);

  function vacate(options: readonly number[]): number | undefined {
    for (const option of options) {
      if (visited[option]) continue;
      visited[option] = 1;
      if (place(owners[option] ?? -1)) return option;
    }
    return undefined;
  }

  function place(left: number): boolean {
    const options = fits[left] ?? [];
    let next = firstFree[left] ?? 0;
    while (next < options.length && owners[options[next] ?? 0] !== -1) next++;
    firstFree[left] = next;
    const right = options[next] ?? vacate(options);
    if (right === undefined) return false;
    owners[right] = left;
    partners[left] = right;
    return true;
  }

  for (const left of fits.keys()) if (place(left)) visited.fill(0);
  return partners;
}
