-- A dump of a log in format 1. Never edit it: a new format gets a new sample beside it.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE partitions (
    id INTEGER PRIMARY KEY,
    topic TEXT NOT NULL,
    number INTEGER NOT NULL,
    next_offset INTEGER NOT NULL DEFAULT 0,
    UNIQUE (topic, number)
);
INSERT INTO "partitions" VALUES(1,'altext.reviews',0,4);
INSERT INTO "partitions" VALUES(2,'altext.reviews',1,4);
INSERT INTO "partitions" VALUES(3,'altext.reviews',2,4);
INSERT INTO "partitions" VALUES(4,'altext.reviews',3,4);
INSERT INTO "partitions" VALUES(5,'altext.predictions',0,4);
INSERT INTO "partitions" VALUES(6,'altext.predictions',1,4);
INSERT INTO "partitions" VALUES(7,'altext.predictions',2,4);
INSERT INTO "partitions" VALUES(8,'altext.predictions',3,4);
INSERT INTO "partitions" VALUES(9,'altext.queries',0,10);
INSERT INTO "partitions" VALUES(10,'altext.labels',0,10);
INSERT INTO "partitions" VALUES(11,'altext.truth',0,16);
INSERT INTO "partitions" VALUES(12,'altext.rejects',0,0);
CREATE TABLE records (
    partition INTEGER NOT NULL REFERENCES partitions,
    offset INTEGER NOT NULL,
    time REAL NOT NULL,
    value BLOB,
    PRIMARY KEY (partition, offset)
);
INSERT INTO "records" VALUES(1,0,1.79904244994701480869e+09,CAST('{"text":"The concert was dreadful and terrible, says guest 0-0.","id":"5bc501f6a117c610:1"}' AS BLOB));
INSERT INTO "records" VALUES(1,1,1.79904244994701480869e+09,CAST('{"text":"The book was delightful and wonderful, says guest 0-4.","id":"5bc501f6a117c610:5"}' AS BLOB));
INSERT INTO "records" VALUES(1,2,1.79904244994701480869e+09,CAST('{"text":"The book was charming and wonderful, says guest 0-8.","id":"5bc501f6a117c610:9"}' AS BLOB));
INSERT INTO "records" VALUES(1,3,1.79904244994701480869e+09,CAST('{"text":"The book was charming and superb, says guest 0-12.","id":"5bc501f6a117c610:13"}' AS BLOB));
INSERT INTO "records" VALUES(11,0,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:1","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,1,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:2","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,2,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:3","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,3,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:4","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,4,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:5","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(11,5,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:6","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,6,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:7","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,7,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:8","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,8,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:9","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(11,9,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:10","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,10,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:11","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(11,11,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:12","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(11,12,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:13","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(11,13,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:14","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(11,14,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:15","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(11,15,1.79904244994704651835e+09,CAST('{"id":"5bc501f6a117c610:16","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(2,0,1.7990424499470710754e+09,CAST('{"text":"The trip was dreadful and boring, says guest 0-1.","id":"5bc501f6a117c610:2"}' AS BLOB));
INSERT INTO "records" VALUES(2,1,1.7990424499470710754e+09,CAST('{"text":"The book was dreadful and horrible, says guest 0-5.","id":"5bc501f6a117c610:6"}' AS BLOB));
INSERT INTO "records" VALUES(2,2,1.7990424499470710754e+09,CAST('{"text":"The trip was worthless and terrible, says guest 0-9.","id":"5bc501f6a117c610:10"}' AS BLOB));
INSERT INTO "records" VALUES(2,3,1.7990424499470710754e+09,CAST('{"text":"The trip was delightful and charming, says guest 0-13.","id":"5bc501f6a117c610:14"}' AS BLOB));
INSERT INTO "records" VALUES(3,0,1799042449.94708,CAST('{"text":"The meal was horrible and awful, says guest 0-2.","id":"5bc501f6a117c610:3"}' AS BLOB));
INSERT INTO "records" VALUES(3,1,1799042449.94708,CAST('{"text":"The hotel was dreadful and boring, says guest 0-6.","id":"5bc501f6a117c610:7"}' AS BLOB));
INSERT INTO "records" VALUES(3,2,1799042449.94708,CAST('{"text":"The book was awful and boring, says guest 0-10.","id":"5bc501f6a117c610:11"}' AS BLOB));
INSERT INTO "records" VALUES(3,3,1799042449.94708,CAST('{"text":"The concert was delightful and charming, says guest 0-14.","id":"5bc501f6a117c610:15"}' AS BLOB));
INSERT INTO "records" VALUES(4,0,1.79904244994708848001e+09,CAST('{"text":"The concert was awful and terrible, says guest 0-3.","id":"5bc501f6a117c610:4"}' AS BLOB));
INSERT INTO "records" VALUES(4,1,1.79904244994708848001e+09,CAST('{"text":"The concert was dreadful and horrible, says guest 0-7.","id":"5bc501f6a117c610:8"}' AS BLOB));
INSERT INTO "records" VALUES(4,2,1.79904244994708848001e+09,CAST('{"text":"The hotel was charming and excellent, says guest 0-11.","id":"5bc501f6a117c610:12"}' AS BLOB));
INSERT INTO "records" VALUES(4,3,1.79904244994708848001e+09,CAST('{"text":"The hotel was charming and delightful, says guest 0-15.","id":"5bc501f6a117c610:16"}' AS BLOB));
INSERT INTO "records" VALUES(5,0,1.79904244997059440617e+09,CAST('{"id":"5bc501f6a117c610:1","label":"bad","probabilities":{"good":0.0172,"bad":0.9828},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(5,1,1.79904244997059440617e+09,CAST('{"id":"5bc501f6a117c610:5","label":"good","probabilities":{"good":0.998696,"bad":0.001304},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(9,0,1.79904244997062277792e+09,CAST('{"id":"169f2d118581973bd9ecb4248c5791db","review":"5bc501f6a117c610:1","text":"The concert was dreadful and terrible, says guest 0-0.","reason":"warm-up","label":"bad","probabilities":{"good":0.0172,"bad":0.9828}}' AS BLOB));
INSERT INTO "records" VALUES(9,1,1.79904244997062277792e+09,CAST('{"id":"43b7bbfdaa31165650907b1f1bfbb7ef","review":"5bc501f6a117c610:5","text":"The book was delightful and wonderful, says guest 0-4.","reason":"warm-up","label":"good","probabilities":{"good":0.998696,"bad":0.001304}}' AS BLOB));
INSERT INTO "records" VALUES(9,2,1.79904244997062277792e+09,CAST('{"id":"42d47b5a98473e2abff58990256cbe01","review":"5bc501f6a117c610:2","text":"The trip was dreadful and boring, says guest 0-1.","reason":"warm-up","label":"bad","probabilities":{"good":0.171347,"bad":0.828653}}' AS BLOB));
INSERT INTO "records" VALUES(9,3,1.79904244997062277792e+09,CAST('{"id":"88da6614e9272569e304181adc75c1b7","review":"5bc501f6a117c610:3","text":"The meal was horrible and awful, says guest 0-2.","reason":"warm-up","label":"bad","probabilities":{"good":0.040805,"bad":0.959195}}' AS BLOB));
INSERT INTO "records" VALUES(9,4,1.79904244997062277792e+09,CAST('{"id":"33d808fec363de03e899fc759d56df14","review":"5bc501f6a117c610:4","text":"The concert was awful and terrible, says guest 0-3.","reason":"warm-up","label":"bad","probabilities":{"good":0.021393,"bad":0.978607}}' AS BLOB));
INSERT INTO "records" VALUES(6,0,1.79904244997066807749e+09,CAST('{"id":"5bc501f6a117c610:2","label":"bad","probabilities":{"good":0.171347,"bad":0.828653},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(7,0,1.79904244997067713739e+09,CAST('{"id":"5bc501f6a117c610:3","label":"bad","probabilities":{"good":0.040805,"bad":0.959195},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(8,0,1.79904244997068405147e+09,CAST('{"id":"5bc501f6a117c610:4","label":"bad","probabilities":{"good":0.021393,"bad":0.978607},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(10,0,1.79904244997240805618e+09,CAST('{"id":"169f2d118581973bd9ecb4248c5791db","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(10,1,1.79904244997240805618e+09,CAST('{"id":"43b7bbfdaa31165650907b1f1bfbb7ef","annotator":"oracle","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(10,2,1.79904244997240805618e+09,CAST('{"id":"42d47b5a98473e2abff58990256cbe01","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(10,3,1.79904244997240805618e+09,CAST('{"id":"88da6614e9272569e304181adc75c1b7","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(10,4,1.79904244997240805618e+09,CAST('{"id":"33d808fec363de03e899fc759d56df14","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(5,2,1.79904244998720812794e+09,CAST('{"id":"5bc501f6a117c610:9","label":"good","probabilities":{"good":0.99152,"bad":0.00848},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(9,5,1.79904244998721814154e+09,CAST('{"id":"feba134bf951f5bc9289aa47c8f8a70f","review":"5bc501f6a117c610:9","text":"The book was charming and wonderful, says guest 0-8.","reason":"warm-up","label":"good","probabilities":{"good":0.99152,"bad":0.00848}}' AS BLOB));
INSERT INTO "records" VALUES(9,6,1.79904244998721814154e+09,CAST('{"id":"e8bd546a267a38c0433a7ee8b56a9c1f","review":"5bc501f6a117c610:6","text":"The book was dreadful and horrible, says guest 0-5.","reason":"warm-up","label":"bad","probabilities":{"good":0.006162,"bad":0.993838}}' AS BLOB));
INSERT INTO "records" VALUES(9,7,1.79904244998721814154e+09,CAST('{"id":"7ef995dadf585321a7b215f8373bc01b","review":"5bc501f6a117c610:10","text":"The trip was worthless and terrible, says guest 0-9.","reason":"warm-up","label":"bad","probabilities":{"good":0.011828,"bad":0.988172}}' AS BLOB));
INSERT INTO "records" VALUES(9,8,1.79904244998721814154e+09,CAST('{"id":"efee3d278017f0e4ad35b419d8068ce1","review":"5bc501f6a117c610:7","text":"The hotel was dreadful and boring, says guest 0-6.","reason":"warm-up","label":"bad","probabilities":{"good":0.041447,"bad":0.958553}}' AS BLOB));
INSERT INTO "records" VALUES(9,9,1.79904244998721814154e+09,CAST('{"id":"c48e0c0c0a3bb4daa1af7b50d5750dc0","review":"5bc501f6a117c610:8","text":"The concert was dreadful and horrible, says guest 0-7.","reason":"warm-up","label":"bad","probabilities":{"good":0.010535,"bad":0.989465}}' AS BLOB));
INSERT INTO "records" VALUES(6,1,1.79904244998722863194e+09,CAST('{"id":"5bc501f6a117c610:6","label":"bad","probabilities":{"good":0.006162,"bad":0.993838},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(6,2,1.79904244998722863194e+09,CAST('{"id":"5bc501f6a117c610:10","label":"bad","probabilities":{"good":0.011828,"bad":0.988172},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(7,1,1.79904244998723483088e+09,CAST('{"id":"5bc501f6a117c610:7","label":"bad","probabilities":{"good":0.041447,"bad":0.958553},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(8,1,1.79904244998723936077e+09,CAST('{"id":"5bc501f6a117c610:8","label":"bad","probabilities":{"good":0.010535,"bad":0.989465},"queried":true,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(10,5,1.79904244998838114743e+09,CAST('{"id":"feba134bf951f5bc9289aa47c8f8a70f","annotator":"oracle","label":"good"}' AS BLOB));
INSERT INTO "records" VALUES(10,6,1.79904244998838114743e+09,CAST('{"id":"e8bd546a267a38c0433a7ee8b56a9c1f","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(10,7,1.79904244998838114743e+09,CAST('{"id":"7ef995dadf585321a7b215f8373bc01b","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(10,8,1.79904244998838114743e+09,CAST('{"id":"efee3d278017f0e4ad35b419d8068ce1","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(10,9,1.79904244998838114743e+09,CAST('{"id":"c48e0c0c0a3bb4daa1af7b50d5750dc0","annotator":"oracle","label":"bad"}' AS BLOB));
INSERT INTO "records" VALUES(5,3,1.79904245000117540354e+09,CAST('{"id":"5bc501f6a117c610:13","label":"good","probabilities":{"good":0.974633,"bad":0.025367},"queried":false,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(6,3,1.79904245000121664997e+09,CAST('{"id":"5bc501f6a117c610:14","label":"good","probabilities":{"good":0.978881,"bad":0.021119},"queried":false,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(7,2,1.79904245000122284888e+09,CAST('{"id":"5bc501f6a117c610:11","label":"bad","probabilities":{"good":0.008203,"bad":0.991797},"queried":false,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(7,3,1.79904245000122284888e+09,CAST('{"id":"5bc501f6a117c610:15","label":"good","probabilities":{"good":0.987508,"bad":0.012492},"queried":false,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(8,2,1.79904245000122904778e+09,CAST('{"id":"5bc501f6a117c610:12","label":"good","probabilities":{"good":0.990038,"bad":0.009962},"queried":false,"meta":null}' AS BLOB));
INSERT INTO "records" VALUES(8,3,1.79904245000122904778e+09,CAST('{"id":"5bc501f6a117c610:16","label":"good","probabilities":{"good":0.982689,"bad":0.017311},"queried":false,"meta":null}' AS BLOB));
CREATE TABLE writers (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    epoch INTEGER NOT NULL,
    checkpoint BLOB,
    PRIMARY KEY (project, name)
);
INSERT INTO "writers" VALUES('altext','learners',1,NULL);
INSERT INTO "writers" VALUES('altext','oracle',1,CAST('{"format":1,"position":10}' AS BLOB));
INSERT INTO "writers" VALUES('altext','project',1,CAST('{"format":1,"classes":["good","bad"]}' AS BLOB));
INSERT INTO "writers" VALUES('altext','learner-0',1,CAST('{"format":1,"position":4,"records":4,"predictions":4,"credit_units":400000000,"opened_among":4,"checked":{}}' AS BLOB));
INSERT INTO "writers" VALUES('altext','learner-1',1,CAST('{"format":1,"position":4,"records":4,"predictions":4,"credit_units":400000000,"opened_among":4,"checked":{}}' AS BLOB));
INSERT INTO "writers" VALUES('altext','learner-2',1,CAST('{"format":1,"position":4,"records":4,"predictions":4,"credit_units":400000000,"opened_among":4,"checked":{}}' AS BLOB));
INSERT INTO "writers" VALUES('altext','learner-3',1,CAST('{"format":1,"position":4,"records":4,"predictions":4,"credit_units":400000000,"opened_among":4,"checked":{}}' AS BLOB));
INSERT INTO "writers" VALUES('altext','producer-5bc501f6a117c610',1,CAST('{"format":1,"sent":16,"shuffle_seed":null,"columns":["text","label"]}' AS BLOB));
COMMIT;
