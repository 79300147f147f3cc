import { backtest } from './backtest.ts';
import { coverage } from './coverage.ts';
import { findingSentence } from './findings.ts';
import { format } from './format.ts';
import { history } from './history.ts';
import { monitor } from './monitor.ts';
import { notes } from './notes.ts';
import { page } from './page.ts';
import { rank } from './rank.ts';
import { rating } from './rating.ts';
import { verdict } from './verdict.ts';

export const en = {
  code: 'en',
  direction: 'ltr',
  format,
  page,
  findingSentence,
  /** An assertion's reason, which is stored in English. */
  reason: (text: string): string => text,
  notes,
  verdict,
  rank,
  coverage,
  backtest,
  history,
  monitor,
  rating,
};
