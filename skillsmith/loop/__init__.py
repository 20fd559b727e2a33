"""The operations that change a skill, each named after its command. None prints or prompts."""
