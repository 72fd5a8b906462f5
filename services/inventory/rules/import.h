#pragma once

#include "common/domain/messages.h"

/* What importing would make of a SKU. `current` is NULL for a new one; it is not changed. */
ImportedSku *import_plan(struct arena *arena, const Sku *current, const SkuToImport *wanted);
/* The Problem of a plan whose outcome is REFUSED. */
Problem *import_refusal(struct arena *arena, const ImportedSku *plan);
