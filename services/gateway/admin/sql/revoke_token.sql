-- $1 name. No row if no live token has it.
UPDATE staff_token SET revoked_at = now() WHERE name = $1::text AND revoked_at IS NULL RETURNING name;
