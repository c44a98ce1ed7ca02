"""The audit worksheet: everything mechanical, laid out for a person or an agent to judge."""
