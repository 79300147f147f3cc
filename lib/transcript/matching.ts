/**
 * A maximum one-to-one matching, by augmenting paths. `fits[i]` lists the right-hand things that left-hand thing i
 * may take. Returns, for each i, its partner or -1.
 */
export function maximumMatching(fits: readonly (readonly number[])[]): number[] {
  const owners = new Map<number, number>();
  const partners = fits.map(() => -1);
  // What a failed search visited stays out of reach until the matching changes, so it is not searched again.
  let visited = new Set<number>();

  function place(left: number): boolean {
    const options = fits[left] ?? [];
    const right =
      options.find((option) => !owners.has(option)) ??
      options.find((option) => !visited.has(option) && visited.add(option) && place(owners.get(option) ?? -1));
    if (right === undefined) return false;
    owners.set(right, left);
    partners[left] = right;
    return true;
  }

  for (const left of fits.keys()) if (place(left)) visited = new Set();
  return partners;
}
