/* Attempts and refunds as jobs: the thread that calls providers about those that are due. */
#pragma once

#include "common/service/service.h"

extern const struct setting provider_job_settings[];

void provider_jobs_start(struct service *service);
/* Has it look for due rows now rather than at its next poll. Any thread may call it. */
void provider_jobs_wake(void);
