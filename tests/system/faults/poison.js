// Protobuf by hand, with the field numbers of proto/bus.proto. Bytes appended to an envelope add an item to it.
function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

const number = (field, value) => Buffer.concat([varint(field << 3), varint(value)]);

function nested(field, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([varint((field << 3) | 2), varint(body.length), body]);
}

/** For each queue, an item that its consumer cannot handle. */
export const POISONS = {
  'order0-placements': nested(4), // a placement without a buyer
  'order0-saga': nested(10, number(1, 1)), // a timer of no order
  inventory: nested(5), // a hold without lines
  payment: nested(10), // a kind that belongs elsewhere
  timeout: nested(9, nested(1, 'order0-saga'), number(2, -1e15)), // a time that only Postgres refuses
};

/** The mark takes the place of the trace id, and is how the checker knows the dead letter. */
export const poisonMark = (serial) => `poison-${String(serial).padStart(9, '0')}`;

export const withPoison = (envelope, queue, mark) =>
  Buffer.concat([envelope, nested(3, nested(1, mark), POISONS[queue])]);
