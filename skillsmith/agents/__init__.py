"""Driving agents, as a client of the Agent Client Protocol.

    running, prompt_cases, crew   what an agent is asked to do: `run`, `test` and `evolve`
    conversation                  one agent from start to end, within its limits
    client, child                 our side of the protocol, and the process on the other
    presets, place, permissions   which program starts, where, and what it may do

The SDK takes a second to import, so nothing loads `conversation` until an agent is to start.
"""
