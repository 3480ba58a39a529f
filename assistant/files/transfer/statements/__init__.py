"""Bank statements, wallets' bills and ledgers: each is read right, or not at all."""
