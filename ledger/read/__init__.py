"""The read step that guard and autoheal share. It fetches facts once; the rest of ledger judges them."""
