"""The protocols that providers speak. Deskhand's messages become theirs here and nowhere else."""
