/* What several routes about orders have in common. */
#pragma once

#include "services/gateway/http/input.h"

/* The member `lines`, with lines that name one SKU summed. */
typedef LIST(Units *) units_list;
units_list input_lines(struct input *input, enum need need);
Address *input_address(struct input *address);
/* The cursor and the limit, as a filter that lets every order through. */
ListOrders *input_order_page(struct input *input);

/* Tells two requests under one idempotency key apart. */
uint64_t fingerprint_of(struct arena *arena, const void *message);

/* Sends one of the changes of ChangeOrder for the order in the path, if the input is accepted. */
void change_order(struct input *input, const void *change, answer_handler *on_answer);
