declare module 'jstat' {
  const jStat: {
    beta: { inv(p: number, a: number, b: number): number };
    normal: { cdf(x: number, mean: number, sd: number): number };
    ibeta(x: number, a: number, b: number): number;
    combinationln(n: number, k: number): number;
    corrcoeff(a: readonly number[], b: readonly number[]): number;
  };
  export default jStat;
}
