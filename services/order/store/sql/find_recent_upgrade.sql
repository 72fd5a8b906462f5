SELECT FROM progress WHERE job = 'upgraded at' AND to_timestamp(position) > now() - interval '1 day'
