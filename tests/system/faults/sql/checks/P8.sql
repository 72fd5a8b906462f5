-- Nobody overtakes the waitlist.
WITH waiting AS (
    SELECT buyer, rank, created_at, offered_at, least(offered_at, sent_at) AS until
    FROM entry LEFT JOIN withdrawal USING (buyer)
), ahead AS (
    SELECT buyer, offered_at, max(until) OVER (ORDER BY rank ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS served_by
    FROM waiting
), outsider AS (
    SELECT buyer, min(sent_at) AS sent_at, max(ended_at) AS ended_at
    FROM request JOIN accepted USING (buyer) JOIN line USING (buyer)
    WHERE sku = 'shoe' AND buyer NOT IN (SELECT buyer FROM entry) GROUP BY buyer
)
SELECT buyer, format('got an offer %s ms before an earlier entry stopped waiting', served_by - offered_at)
FROM ahead WHERE served_by > offered_at

UNION ALL
SELECT o.buyer, format('ordered without an offer while %s waited', w.buyer)
FROM outsider o JOIN waiting w ON w.created_at < o.sent_at AND o.ended_at < w.until
LIMIT 10;
