-- Shows a further order database to the checks as the schema :name.
CREATE EXTENSION IF NOT EXISTS postgres_fdw;
CREATE SERVER :name FOREIGN DATA WRAPPER postgres_fdw
OPTIONS (host '127.0.0.1', port :'port', dbname 'postgres', fetch_size '10000', use_remote_estimate 'true');
CREATE USER MAPPING FOR postgres SERVER :name OPTIONS (user 'postgres', password :'password');
CREATE SCHEMA :name;
IMPORT FOREIGN SCHEMA orders FROM SERVER :name INTO :name;
