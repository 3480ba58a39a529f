-- The memories up to this one were dated by an earlier grammar, and `doctor` offers today's reading of them.
INSERT INTO meta SELECT 'dated_before', max(id) FROM memories HAVING count(*);
