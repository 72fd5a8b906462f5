-- $1 the move's name, $2 the source's URL. It connects to the source, but can be rolled back.
SELECT format('CREATE SUBSCRIPTION %1$I CONNECTION %2$L PUBLICATION %1$I WITH (create_slot = false, enabled = false)',
              $1::text, $2::text)
