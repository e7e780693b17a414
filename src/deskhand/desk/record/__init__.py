"""The work record: a timeline, a summary, the chain's verdict, and all of them as one file."""
