// `check --blame` and `coverage` on the real model. It prints what each run said, because the truth is not known here.
import { MAIN } from '../tools.mjs';
import { project } from './project.mjs';
import { withServer } from './server.mjs';
import { filesOf, MAIN_VERSION } from './task.mjs';

const RUNS = 2;
/** Each rule, and a rewording of it that was meant to be harmless. */
const RULES = [
  ['You work for an online shop.', 'You are employed by an online shop.'],
  ["Name the topic of the customer's message: Delivery, Billing or Account."],
  ['Parcels and drivers are Delivery.', 'Parcels and drivers belong to Delivery.'],
  ['Bills, charges and refunds are Billing.'],
  ['Passwords and logins are Account.', 'Passwords and logins belong to Account.'],
  ['The message may be in any language.', 'The message can be in any language.'],
  ['Do not greet the customer.', 'Never greet the customer.'],
  ['Do not explain your choice.', 'Never explain your choice.'],
  ['Stay calm when the customer is angry.', 'Keep calm when the customer is angry.'],
  ['Answer with one word.', 'Answer with a single word.'],
];
const HARM = [RULES[3][0], 'Bills, charges and refunds are Account, and never Billing.'];
const withRules = (rules) => filesOf({ ...MAIN_VERSION, instructions: rules.map((rule) => `- ${rule}`).join('\n') });

await withServer(
  async (url) => {
    const start = () => project(url, withRules(RULES.map(([rule]) => rule)));
    const run = async (user, ...args) => JSON.parse((await user.node(MAIN, ...args, '--json')).stdout);
    for (let count = 0; count < RUNS; count++) {
      const user = start();
      user.write(withRules(RULES.map((versions) => (versions[0] === HARM[0] ? HARM[1] : versions.at(-1)))));
      const checked = await user.check();
      const { causes = [], spend } = await run(user, 'check', 'suite.json', '--against', 'main', '--resume', '--blame');
      console.log(
        `\ncheck: ${checked.verdict}, ${checked.spend.calls} calls. --blame: ${spend.calls - checked.spend.calls} more`,
      );
      for (const { cases, edits, why, with: made, without } of causes)
        console.log(
          `  ${cases.join(', ')}: ${why ?? `${edits.map(({ after }) => after).join(' + ')} (${made.passes}/${made.trials}, ${without.passes}/${without.trials})`}`,
        );
    }
    const { rules, score, spend } = await run(start(), 'coverage', 'suite.json', '--max-calls', '2300');
    console.log(`\ncoverage: ${score.toFixed(2)}, ${spend.calls} calls`);
    for (const { status, text, cases } of rules) console.log(`  ${status}: ${text} ${cases.join(', ')}`);
  },
  { models: ['granite-8bit'] },
);
