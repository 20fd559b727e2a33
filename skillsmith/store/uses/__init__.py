"""Uses that hooks see. They stay out of git until there is a reason to write to the ledger.

`counter` counts them in local state, and `kept` holds what an agent is told on one. Those two run on every
use, and import next to nothing. `rows` joins the counts with the ledger.
"""
