# shellcheck shell=bash
start_stack
against_baseline hot 1 5
