"""`notion`: the verbs that mirror the brain into Notion."""
