CREATE TABLE penstock_commits (marker TEXT);
INSERT INTO penstock_commits VALUES ('280670043c021a17 ec95b8fe-fe40-488b-b048-8b971df4db26 ')
