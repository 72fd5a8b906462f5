#include "services/payment-callback/rules/rules.h"

/* Updates come in any order. Of two with the same time, the later status counts. */
bool dispute_apply_update(Dispute *dispute, const struct dispute_update *update, int64_t charged) {
    if (dispute->version &&
        (update->at == dispute->updated_at ? update->status <= dispute->status : update->at < dispute->updated_at))
        return false;
    dispute->updated_at = update->at;
    if (dispute->status == update->status)
        return true;
    dispute->version++;
    dispute->status = update->status;
    dispute->amount = update->amount ? update->amount : charged;
    dispute->reason = update->reason;
    return true;
}
