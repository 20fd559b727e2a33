"""Each operation, once. None prints or prompts: the command line, hooks, MCP and agents all call these.

create -> run -> reflect -> review -> revise -> test -> apply        check and audit look on
"""
