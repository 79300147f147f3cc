import { casesFrom } from 'promptfoo-avalai';

export default casesFrom(import.meta.dirname);
