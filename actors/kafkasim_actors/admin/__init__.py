"""The admin actor, which stands for an operator's command-line tools."""
