import type { RankReport } from '../ranking.ts';
export function rankPage(_report: RankReport): string {
  return '';
}
