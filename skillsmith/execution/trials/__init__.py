"""Cases in the sandbox: their stage, their decoys and their expectations."""
