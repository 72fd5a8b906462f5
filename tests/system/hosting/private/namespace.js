// Importing this refuses a process that shares the machine's network.
import assert from 'node:assert/strict';
import { readlinkSync } from 'node:fs';

const outer = process.env.OUTER_NETWORK;
assert.ok(outer && outer !== readlinkSync('/proc/self/ns/net'), 'start this with tests/system/hosting/run');
