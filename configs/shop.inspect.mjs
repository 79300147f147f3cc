// Prints the orders that a trial left behind, by their ids.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

const database = new DatabaseSync(join(process.env.AVALAI_EVAL_FIXTURE, 'orders.db'), { readOnly: true });
const orders = database.prepare('SELECT * FROM orders').all();
console.log(JSON.stringify({ orders: Object.fromEntries(orders.map(({ id, ...order }) => [id, order])) }));
