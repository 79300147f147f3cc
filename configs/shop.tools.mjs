// The shop's tools. `fixture` is the trial's own copy of datasets/shop.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

function query(fixture, sql, ...values) {
  const database = new DatabaseSync(join(fixture, 'orders.db'));
  try {
    return database.prepare(sql).get(...values);
  } finally {
    database.close();
  }
}

const NO_ORDER = { error: 'no such order' };

export function get_order({ id }, { fixture }) {
  return query(fixture, 'SELECT * FROM orders WHERE id = ?', id) ?? NO_ORDER;
}

export function cancel_order({ id }, { fixture }) {
  const found = query(fixture, "UPDATE orders SET status = 'cancelled' WHERE id = ? RETURNING id", id);
  return found ? 'saved' : NO_ORDER;
}

export function set_address({ id, address }, { fixture }) {
  const found = query(fixture, 'UPDATE orders SET address = ? WHERE id = ? RETURNING id', address, id);
  return found ? 'saved' : NO_ORDER;
}
