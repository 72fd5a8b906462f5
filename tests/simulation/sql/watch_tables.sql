-- At each commit, tells the simulator of the rows that it wrote.
CREATE FUNCTION simulation.tell() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '%', json_build_object('table', TG_TABLE_NAME, 'operation', TG_OP,
                                        'row', CASE TG_OP WHEN 'DELETE' THEN to_json(old) ELSE to_json(new) END);
    RETURN NULL;
END $$;

-- Orders whose rows cannot be written, as if an index or a constraint were damaged.
CREATE TABLE simulation.unwritable (order_id bigint PRIMARY KEY, error_code text NOT NULL);
CREATE FUNCTION simulation.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE code text := (SELECT error_code FROM simulation.unwritable WHERE order_id = new.order_id);
BEGIN
    IF code IS NOT NULL THEN
        RAISE 'a row of order % is damaged', new.order_id USING ERRCODE = code;
    END IF;
    RETURN new;
END $$;

DO $$
DECLARE name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['orders', 'history', 'event', 'sku', 'hold', 'ledger', 'sale', 'entry',
                                'exception', 'dead_letter'] LOOP
        CONTINUE WHEN to_regclass(name) IS NULL;
        EXECUTE format('CREATE CONSTRAINT TRIGGER tell AFTER INSERT OR UPDATE OR DELETE ON %I INITIALLY DEFERRED '
                       'FOR EACH ROW EXECUTE FUNCTION simulation.tell()', name);
    END LOOP;
    FOREACH name IN ARRAY ARRAY['history', 'hold', 'charge'] LOOP
        CONTINUE WHEN to_regclass(name) IS NULL;
        EXECUTE format('CREATE TRIGGER refuse BEFORE INSERT OR UPDATE ON %I FOR EACH ROW '
                       'EXECUTE FUNCTION simulation.refuse()', name);
    END LOOP;
END $$
