"""What agents are doing: the ledger of runs, and the reasons behind a choice."""
