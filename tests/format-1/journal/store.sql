CREATE TABLE penstock_commits (marker TEXT);
INSERT INTO penstock_commits VALUES ('0f7705c4c0f399bcccd666c27eb0fbf43f763c6f a9ec56d3-1eff-4201-83dd-da5f172c7097 /gone/.added.csv.penstock-witness')
