"""Running what a skill does: for real behind the safety net, or as a case in the sandbox."""
