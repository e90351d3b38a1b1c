"""What commands and workers share in speaking to Temporal: ids, seals, starts and upgrades."""
