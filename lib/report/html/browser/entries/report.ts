import type { ReportData } from '../../../verdict/page-data.ts';
import { showCases } from '../case-list.ts';
import { enableCopying } from '../copy.ts';
import { pageData } from '../dom.ts';

const data = pageData<ReportData>();
enableCopying();
addEventListener('beforeprint', () => {
  for (const element of document.querySelectorAll<HTMLDetailsElement>('section details')) element.open = true;
});
if (data.cases.length > 0) showCases(data);
