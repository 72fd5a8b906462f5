TRUNCATE told.sandbox_charge, told.sandbox_refund;
\copy told.sandbox_charge FROM sandbox-charges.tsv
\copy told.sandbox_refund FROM sandbox-refunds.tsv
ANALYZE told.sandbox_charge, told.sandbox_refund;
