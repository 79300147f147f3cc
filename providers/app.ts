import { AppProvider } from '../lib/app/provider.ts';

/** The user's own program, in any language, with its calls to AvalAI recorded. */
export class App extends AppProvider {}
