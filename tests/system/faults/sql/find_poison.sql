SELECT id
FROM (TABLE orders.dead_letter UNION ALL TABLE inventory.dead_letter
      UNION ALL TABLE payment.dead_letter UNION ALL TABLE timeout.dead_letter) letter
WHERE position(convert_to(:'mark', 'UTF8') IN body) > 0;
