"""The user's own code, in a workspace's `custom/`: which files a block uses, and running them."""
