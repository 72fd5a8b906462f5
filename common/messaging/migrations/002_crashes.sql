-- What a process had in hand when it crashed. Such an envelope is next taken item by item, and an item that was in hand
-- alone becomes a dead letter. Rows go with those of the inbox.
CREATE TABLE crash (
    envelope_id bytea NOT NULL,
    position    bigint NOT NULL, -- of the item; -1 if the envelope was handled as a whole
    PRIMARY KEY (envelope_id, position)
);
