/* Rows that are damaged until an operator repairs them. All other orders must go on meanwhile. */
#pragma once

#include "tests/simulation/records.h"

void damage_a_row(enum fault fault);
/* Has the messages about some order crash the replicas of one service, as a bug would. */
void damage_plant_crash(enum fault fault);
/* `item` is NULL if it is unreadable. */
bool damage_explains_dead_letter(const Item *item);
/* Puts the rows right, as from a backup. Only while no shard moves. */
void damage_repair(void);
/* What the runbook says to do next: replay the dead letters, and recheck the orders. */
void damage_follow_up(void);
/* From then on, a damaged order is judged like any other. */
void damage_forget(void);
