"""Reading passages: does the text state a claim, deny it, or say nothing of it?"""
