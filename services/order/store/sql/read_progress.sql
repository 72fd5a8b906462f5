SELECT position FROM progress WHERE job = $1::text
