import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';

const TABLES = [
  'line',
  'request',
  'seen_order',
  'charge',
  'refund',
  'adjustment',
  'surprise',
  'wait',
  'withdrawal',
  'entry',
];

export const asRow = (values) => `${values.map((value) => value ?? '\\N').join('\t')}\n`;

/** What the clients asked and were told: a file for each table of the schema `told` in sql/load_record.sql. */
export class Record {
  constructor(dir) {
    this.files = Object.fromEntries(TABLES.map((table) => [table, createWriteStream(`${dir}/${table}.tsv`)]));
  }

  add(table, ...values) {
    this.files[table].write(asRow(values));
  }

  async close() {
    await Promise.all(Object.values(this.files).map((file) => finished(file.end())));
  }
}
