SELECT advance_lines($1::bigint[], $2::bigint[])
