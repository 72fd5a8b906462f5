// Importing this refuses a process that shares the machine's network.
import assert from 'node:assert/strict';
import { readlinkSync } from 'node:fs';

assert.notEqual(
  readlinkSync('/proc/self/ns/net'),
  readlinkSync('/proc/1/ns/net'),
  'start this with tests/system/hosting/run',
);
