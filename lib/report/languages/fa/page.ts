import type { page as english } from '../en/page.ts';
import { code } from './format.ts';

export const page: typeof english = {
  commit: (id) => `کامیت ${code(id.slice(0, 10))}`,
  costBases: { prices: 'با قیمت‌های شما', price_list: 'با فهرست قیمتِ ارائه‌دهنده‌اش' },
  notes: 'یادداشت‌ها',
  copy: 'کپی',
  copied: 'کپی شد',
  needsScript: 'این بخش از صفحه به جاوااسکریپت نیاز دارد.',
  passRate: 'نرخ قبولی',
  costOfOnePass: 'هزینهٔ یک دور',
  p50: 'میانهٔ تأخیر',
  p95: 'صدک ۹۵ تأخیر',
};
