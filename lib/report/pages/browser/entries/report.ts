import type { ReportData } from '../../report-data.ts';
import { showCases } from '../case-list.ts';
import { enableCopying } from '../copy.ts';
import { pageData } from '../dom.ts';

const data = pageData<ReportData>();
enableCopying();
if (data.cases.length > 0) showCases(data);
