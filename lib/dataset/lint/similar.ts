/** With 8 bands of 4 hashes, two texts at the threshold share a bucket 98 times in 100, and unlike ones hardly ever. */
const BANDS = 8;
const ROWS_PER_BAND = 4;
/** A bucket keeps its first few texts only, which is what keeps a file of look-alikes from taking quadratic time. */
const BUCKET_SIZE = 3;
/** About what is left in common when a word or two of a sentence is changed. */
const THRESHOLD = 0.8;

/** Spreads the bits of a number, with the multipliers of MurmurHash3. */
function mix(value: number): number {
  const stirred = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return Math.imul(stirred ^ (stirred >>> 13), 0xc2b2ae35);
}

/** The text's runs of three characters, hashed, sorted and unique. */
function shingles(text: string): Int32Array {
  const hashes = Int32Array.from({ length: Math.max(1, text.length - 2) }, (_, at) =>
    mix(mix(mix(text.charCodeAt(at)) + (text.charCodeAt(at + 1) || 0)) + (text.charCodeAt(at + 2) || 0)),
  );
  return hashes.sort().filter((hash, at, all) => hash !== all[at - 1]);
}

function jaccard(a: Int32Array, b: Int32Array): number {
  let [i, j, shared] = [0, 0, 0];
  while (i < a.length && j < b.length) {
    const difference = (a[i] ?? 0) - (b[j] ?? 0);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared / (a.length + b.length - shared);
}

function bandKey(hashes: Int32Array, band: number): number {
  let key = band;
  for (let row = 1; row <= ROWS_PER_BAND; row++) {
    const salt = mix(band * ROWS_PER_BAND + row);
    let least = 2 ** 31;
    for (const hash of hashes) least = Math.min(least, mix(hash ^ salt));
    key = mix(key + least);
  }
  return key;
}

/** For each text, the index of an earlier one that shares 80% of its character triples. Found by MinHash, so a few are missed. */
export function nearDuplicates(texts: readonly string[]): (number | undefined)[] {
  const sets = texts.map(shingles);
  const buckets = new Map<number, number[]>();
  return sets.map((own, index) => {
    const candidates = new Set<number>();
    for (let band = 0; band < BANDS; band++) {
      const key = bandKey(own, band);
      const bucket = buckets.get(key) ?? [];
      for (const other of bucket) candidates.add(other);
      if (bucket.length < BUCKET_SIZE) buckets.set(key, [...bucket, index]);
    }
    return [...candidates].find((other) => jaccard(own, sets[other] ?? own) >= THRESHOLD);
  });
}
