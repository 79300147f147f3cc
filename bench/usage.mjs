import { writeFileSync } from 'node:fs';

process.on('exit', () => writeFileSync(process.env.USAGE_REPORT, JSON.stringify(process.resourceUsage())));
