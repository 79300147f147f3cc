// The Persian in this folder is model-written.

import type { en } from '../en/index.ts';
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
import { reason } from './reasons.ts';
import { verdict } from './verdict.ts';

export const fa: typeof en = {
  code: 'fa',
  direction: 'rtl',
  format,
  page,
  findingSentence,
  reason,
  notes,
  verdict,
  rank,
  coverage,
  backtest,
  history,
  monitor,
  rating,
};
